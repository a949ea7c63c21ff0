/*
 * What the files of the JSON reader share. Stored results may be damaged, cut short or from an
 * older release, and their members may stand in any order.
 *
 *   store_files.c -> store_read.c (documents, runs) -> store_read_head.c, store_read_section.c
 */
#pragma once

#include "results/packed.h"
#include "results/store_format.h"
#include "support/json_scan.h"

/* Rows times events, which a small file could otherwise drive past any memory. */
enum { MOST_COUNTS_PER_BYTE = 8 };

/* A common member's text, and a run that has it. */
struct known_member {
    const char *text;
    size_t size;
    const struct run *run;
};

enum { MOST_KNOWN = 16 };

/* A run that is stored again, as in a summary, has only this notice to say that it is cut. */
#define NOTICE_TIMELINE_CUT "timeline-cut"

/* It may read many files, one after the other. Set it up with reader_start(). */
struct result_reader {
    struct cw_result *result;
    struct arena *arena; /* the result's */
    struct pool pool;
    struct known_member known[COMMON_MEMBERS][MOST_KNOWN];
    size_t known_count[COMMON_MEMBERS];

    /* The rest is about the text at hand. */
    struct json_scan scan;
    const char *text;
    const struct run_source *source; /* its file, if ranks are to be packed */
    const char *mapped;              /* from where a mapping of it is still in memory, or NULL */
    struct cw_result unsettled;      /* holds a run's bulk until it is packed or kept */
    size_t counts_left;
    const struct run *previous; /* whose common members a dense run may repeat */
    struct run *open_timeline;
    const char *timeline_text;
};

void reader_start(struct result_reader *reader, struct cw_result *result);
/* Adds the runs of the text. On failure it adds none. */
int reader_read(struct result_reader *reader, const char *bytes, size_t size);
/* Reads the text of one run, whose head is known, once more. */
int reader_read_run(struct result_reader *reader, const char *bytes, size_t size,
                    const struct run *known, struct run **run);

int read_common_member(struct result_reader *reader, enum common_member member, json_t *json,
                       struct run *run);
/* From an object with all other members but the sections. */
int read_run_head(struct result_reader *reader, json_t *json, struct run *run);
int read_gap(json_t *json, struct gap *gap);

/* Adds the section that the scan has come to. */
int read_section(struct result_reader *reader, struct run *run);

static inline int malformed(const char *what)
{
    return error_set(EINVAL, "%s is malformed", what);
}
