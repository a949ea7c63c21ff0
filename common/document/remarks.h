/* What many runs or ranks have to say, with each thing told once. */
#pragma once

#include "document/document.h"

/* Notices that differ only in their measurements are one remark. */
struct remark {
    struct document_block block; /* without its text */
    struct notice notice;        /* with the lowest of each figure */
    double highest[MOST_FIGURES];
    struct cpu_list ranks;
    const char *variants; /* the names of those of an experiment that have it */
    size_t variant_count, last_variant;
};

/* Set the first two members, and zero the rest. A document gathers one such list at a time. */
struct remarks {
    struct document *document;
    size_t rank_count; /* a remark of fewer ranks names them; 0 outside a job */
    struct remark *items;
    size_t count;
    const struct run *last_run; /* the runs of a variant come together */
    size_t variant_count;
};

/* A fact or a notice that has no figures. */
void remarks_add(struct remarks *remarks, struct document_block block, const struct run *run);
void remarks_add_notices(struct remarks *remarks, const struct run *run);
/*
 * Adds them to the document, with "0.25 to 0.31" for a measurement that varies. A remark of only
 * some variants or steps names them.
 */
void remarks_tell(struct remarks *remarks);
