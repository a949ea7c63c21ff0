/* A run in a document. A job differs only in how its sheets are made and shown. */
#pragma once

#include "analysis/ranks.h"
#include "document/document.h"

/* The run, or a copy with its sections if it is a packed rank of a large job. */
const struct run *run_with_rows(struct document *document, const struct run *run);

/* "Intel Xeon (Ice Lake)". */
const char *machine_words(struct document *document, const struct run *run);
/* "S0:0-3 = 0-3, pinned". */
const char *cpus_words(struct document *document, const struct run *run);
/* "exit status 3", "signal 11 (Segmentation fault)". */
const char *ending_words(struct document *document, const struct run *run);
/* As a shell would take it; NULL without a program. */
const char *command_words(struct document *document, const struct run *run);

/* The command, the host, the CPUs and what was counted. */
void describe_facts(struct document *document, const struct run *run, bool with_time);
/* The notices of the runs, each told once. */
void describe_notices(struct document *document, struct run *const *runs, size_t count);

/* Adds what there is to say of a job's topic to its chapter. */
typedef void topic_describer(struct document *document, const struct job *job,
                             const struct topic *topic, const struct sheet *by_rank);

/* For each group: the timeline, the whole run, the tree of regions, each region, and functions. */
void describe_groups(struct document *document, const struct run *run);
void describe_job_groups(struct document *document, const struct job *job,
                         topic_describer *describe);
