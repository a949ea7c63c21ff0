/* A timeline written as it happens: text, CSV, JSON lines or line protocol. Each call flushes. */
#pragma once

#include "report/board.h"
#include "support/output.h"

struct live_timeline {
    FILE *stream;
    enum output_format format;
    struct arena arena;
    struct board board; /* for line protocol */
    int **decimals;     /* for each group, NULL at first; then those of each of its columns */
    bool *has_titles;   /* for each group, in this stream */
    int name_width;     /* of the column that tells apart groups that take turns, or 0 */
};

/* Call once the run has its description and groups. Close it even after a failure. */
int timeline_start(struct live_timeline *live, FILE *stream, enum output_format format,
                   const struct run *run);
void timeline_close(struct live_timeline *live);
/* Goes on in another stream. If that is empty, it gets the header or the titles again. */
int timeline_move(struct live_timeline *live, FILE *stream, bool is_empty, const struct run *run);
/* The interval need not be among the run's sections, so a long timeline can take no memory. */
int timeline_add(struct live_timeline *live, const struct run *run, const struct section *interval);
/* Writes the totals of the result's one run, which holds no intervals. */
int timeline_end(struct live_timeline *live, const struct cw_result *result);
