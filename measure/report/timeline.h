/* A timeline written as it happens: text, CSV or JSON lines. Each call flushes. */
#pragma once

#include "results/result.h"
#include "support/output.h"

struct live_timeline {
    FILE *stream;
    enum output_format format;
    struct arena arena; /* the caller releases it */
    /* For each group, NULL until its titles are out; then the decimals of each of its columns. */
    int **decimals;
    int name_width; /* of the column that tells apart groups that take turns, or 0 */
};

/* Call once the run has its description and groups. */
int timeline_start(struct live_timeline *live, FILE *stream, enum output_format format,
                   const struct run *run);
/* The interval need not be among the run's sections, so a long timeline can take no memory. */
int timeline_add(struct live_timeline *live, const struct run *run, const struct section *interval);
/* Writes the totals of the result's one run, which holds no intervals. */
int timeline_end(struct live_timeline *live, const struct cw_result *result);
