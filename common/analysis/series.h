/* The totals of repeated runs, lined up by name, with their median and spread. */
#pragma once

#include "analysis/ranks.h"
#include "analysis/repeats.h"
#include "analysis/statistics.h"
#include "results/sheet.h"

/* One event or metric of one group and region. */
struct series {
    const char *group, *region;
    enum sampled_kind sampled;
    bool is_nested;         /* its region lies within another */
    struct sheet_line line; /* its kind, name and unit */
    struct value *samples;  /* a run's or a job's total each, in the order of the repeats */
    size_t sample_count;
    struct numbers numbers; /* the same; none unless all have a number */
    /* These lack a number if any sample does. The median is partial if a run has no sample. */
    struct value median;
    struct value lowest, highest;
    struct value low, high; /* the confidence interval of the median */
    double confidence;      /* its level: at least 0.95 from six samples on */
};

struct series_set {
    struct series *series; /* those of a group and region stand together */
    size_t count;
};

/* One group's whole run or region, in each repeat that has it. */
struct repeated_topic {
    const struct topic **topics;
    size_t count;
};

/* Repeats, lined up by topic. Series are large, so a report makes those of one topic at a time. */
struct lineup {
    struct repeated_topic *items;
    size_t count;
    size_t repeat_count;
    bool is_of_ranks;
    bool has_broken_run; /* one of the runs did not get to its end */
};

/* Of the runs of one sweep step, which is 0 outside a sweep. Intervals are left out.
 * Split a result with variants first. */
int lineup_make(struct arena *arena, const struct cw_result *result, unsigned step,
                struct lineup *lineup);
/* Adds the series of one item to a set, which began zeroed and only ever grew in this arena. */
int lineup_add_series(struct arena *arena, const struct lineup *lineup, size_t item,
                      struct series_set *set);
/* Shows each series to a function, up to its first failure. A series lasts only for the call. */
typedef int series_visitor(void *context, const struct series *series);
int lineup_visit(const struct lineup *lineup, series_visitor *visit, void *context);
/* All series at once. */
int series_gather(struct arena *arena, const struct cw_result *result, unsigned step,
                  struct series_set *set);

bool series_same_section(const struct series *a, const struct series *b);
/* Looks from `guess` on, and round; NULL if the set has none of that group, region and name. */
const struct series *series_find(const struct series_set *set, const struct series *like,
                                 size_t guess);
/* That of the first group's whole run, or NULL. */
const struct series *series_set_runtime(const struct series_set *set);
/* "CPI", or "CPI@solve" in a region; NULL if memory runs out. */
const char *series_subject(struct arena *arena, const struct series *series);
/* A value that does not exist if the series is NULL. */
const struct value *series_median(const struct series *series);
/* (highest - lowest) / median, or NaN. */
double series_spread(const struct series *series);
