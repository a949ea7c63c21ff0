/* What a sweep over the number of CPUs or ranks shows. */
#pragma once

#include <stdio.h>

#include "analysis/amdahl.h"
#include "analysis/series.h"
#include "support/json.h"

struct scaling_point {
    unsigned step; /* its CPUs or ranks */
    const struct cw_result *runs;
    /* Medians. The speed-up is over the sweep's first step, and the efficiency in per cent. */
    struct value seconds, speed_up, efficiency;
    struct value bandwidth; /* in MBytes/s; need not exist */
};

/* Of one group's whole run or region. */
struct scaling_curve {
    const char *group, *region;
    const char *bandwidth_name; /* the metric, counted or declared; NULL if there is none */
    struct scaling_point *points;
    size_t point_count;
    bool is_of_ranks;    /* and not of CPUs */
    unsigned saturation; /* the step from which bandwidth grows no more, or 0 if it still does */
    /* Of the steps before the first that shares a core, since an SMT sibling is no further CPU. */
    struct amdahl_fit amdahl;
    struct value serial_percent, limit; /* what follows from that; they exist if there is a fit */
};

/* Bandwidth has saturated at this share of the highest in the sweep. */
#define SATURATED_SHARE 0.9

int scaling_gather(struct arena *arena, const struct cw_result *result,
                   struct scaling_curve **curves, size_t *count);

/* Opens the list with the members of a result's summary, and closes it. */
int scaling_write_json(struct json_list *list, const struct scaling_curve *curves, size_t count);
int scaling_write_csv(FILE *stream, struct arena *arena, const struct cw_result *result);
