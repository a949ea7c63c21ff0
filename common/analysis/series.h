/* The totals of repeated runs, lined up by name, with their median and spread. */
#pragma once

#include "results/sheet.h"

/* One event or metric of one group and region. */
struct series {
    const char *group, *region;
    struct sheet_line line; /* its kind, name and unit */
    struct value *samples;  /* a run's or a job's total each, in the order of the repeats */
    size_t sample_count;
    struct value median; /* without a number if any sample has none, and then so are the rest */
    struct value lowest, highest;
    struct value low, high; /* the confidence interval of the median */
    double confidence;      /* its level: at least 0.95 from six samples on */
};

struct series_set {
    struct series *series; /* those of a group and region stand together */
    size_t count;
    size_t repeat_count;
};

/* The number of repeats and of sweep steps in a result: 1 and 0 for a plain run. */
unsigned result_repeat_count(const struct cw_result *result);
unsigned result_step_count(const struct cw_result *result);

/* Of the runs of one sweep step, which is 0 outside a sweep. Intervals are left out. */
int series_gather(struct arena *arena, const struct cw_result *result, unsigned step,
                  struct series_set *set);

bool series_same_section(const struct series *a, const struct series *b);
/* Looks from `guess` on, and round; NULL if the set has none of that group, region and name. */
const struct series *series_find(const struct series_set *set, const struct series *like,
                                 size_t guess);
/* A value that does not exist if the series is NULL. */
const struct value *series_median(const struct series *series);
/* (highest - lowest) / median, or NaN. */
double series_spread(const struct series *series);
