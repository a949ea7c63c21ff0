/* What a sweep over 1 to n CPUs shows. */
#pragma once

#include "analysis/series.h"

struct scaling_point {
    unsigned cpu_count;
    struct value seconds, speed_up, efficiency; /* medians; efficiency in per cent */
    struct value bandwidth;                     /* in MBytes/s; need not exist */
};

/* Of one group's whole run or region. */
struct scaling_curve {
    const char *group, *region;
    const char *bandwidth_name; /* the metric, counted or declared; NULL if there is none */
    struct scaling_point *points;
    size_t point_count;
    unsigned saturation; /* the CPUs from which bandwidth grows no more, or 0 if it still does */
};

/* Bandwidth has saturated at this share of the highest in the sweep. */
#define SATURATED_SHARE 0.9

int scaling_gather(struct arena *arena, const struct cw_result *result,
                   struct scaling_curve **curves, size_t *count);
