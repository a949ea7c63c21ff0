/*
 * A table is a vendor's list of one CPU's events and metrics, as Linux keeps it for perf in
 * tools/perf/pmu-events. These are its entries, however they were read.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What speaks against an event, besides its errata. */
enum table_mark {
    MARK_EXPERIMENTAL = 1 << 0,
    MARK_ONLY_PRECISE = 1 << 1,
    MARK_LOST_MASK = 1 << 2, /* our own finding: its table lacks the unit mask */
};

/* On a hybrid CPU a name has one of these for each kind of core. */
struct table_event {
    const char *name, *terms;
    const char *pmus;   /* a pattern as in a CPU file's PMUS; NULL for the core PMU */
    uint64_t counters;  /* the mask of those that it may use, or 0 if the table does not say */
    const char *errata; /* their ids, separated by commas, or NULL */
    unsigned marks;
    double scale; /* or 0 */
    const char *unit, *about;
    double retire_cycles; /* the mean time that it holds up retirement, or 0 */
};

struct table_metric {
    const char *name, *expression;
    const char *groups; /* separated by commas, or NULL */
    const char *pmus;   /* on a hybrid CPU, the kind of core that it is for */
    double scale;       /* or 0 */
    const char *unit, *about;
    const char *path;
};

struct table {
    struct table_event *events;
    size_t event_count;
    struct table_metric *metrics;
    size_t metric_count;
};
