/* From raw readings to counts: the only code that scales, adds kinds of core and gives statuses. */
#pragma once

#include "counting/layout.h"
#include "results/count.h"

/* Sets of batch kinds. */
enum {
    KINDS_CORE = 1 << BATCH_CORE,
    KINDS_SOFTWARE = 1 << BATCH_SOFTWARE,
    KINDS_SHARED = 1 << BATCH_SHARED,
    KINDS_ACCOUNTING = 1 << BATCH_ACCOUNTING,
    KINDS_SENSOR = 1 << BATCH_SENSOR,
    KINDS_PERF = KINDS_CORE | KINDS_SOFTWARE,
    KINDS_ALL = KINDS_PERF | KINDS_SHARED | KINDS_ACCOUNTING | KINDS_SENSOR,
};

/* The calls of a region that were read at random, each weighted by how many it stands for. */
struct call_sample {
    double calls, weight;
    struct sampled_word {
        double sum, squares;
    } words[]; /* as those of the group's reading */
};

/* What one target counted between two readings. Raw values are subtracted first and scaled last. */
struct stretch {
    const struct span *span;
    /* The span's words. If `before` is NULL, `after` is since the opening, or a sum of stretches.
     */
    const uint64_t *before, *after;
    unsigned kinds;  /* the batches that were read */
    const char *box; /* take only this PMU of a unit, unless it is NULL */
    /* If other groups had the counters for some of the stretch, its length; counts scale to it. */
    uint64_t turns_ns;
    bool is_region;                   /* task-clock was not read, as the layout explains */
    uint64_t calls, unread_calls;     /* that a sum stands for, and those that it lacks */
    const struct call_sample *sample; /* that stands for the unread calls, or NULL */
    const struct gap *loss;           /* why readings failed, or NULL if that is not known */
    const struct gap *gap;            /* what holds for all of its counts, or NULL */
    const struct gap *yielded;        /* the same for those of scarce batches */
};

/* Whether it takes counters that others may need. The kernel only reads those of energy. */
bool batch_is_scarce(const struct batch *batch);

/* It does not exist if the stretch has no counter for the event. */
struct count stretch_count(const struct stretch *stretch, size_t group, size_t event);

/* Whether it is missing only because its target ran too briefly for the kernel to pass a turn. */
bool count_awaits_turn(const struct count *count);

/* How long the target ran with a group on, by the first batch that tells; else 0. */
uint64_t stretch_task_ns(const struct stretch *stretch, size_t group);

/*
 * A word for READING_SPOILT. No two are alike, so no sum or difference of readings can cancel one.
 */
uint64_t reading_spoilt_mark(void);
