/* What to open, where, and in which kernel groups. Plain data, for any machine. */
#pragma once

#include <stdint.h>

#include "events/catalog.h"
#include "events/group.h"
#include "support/idset.h"

/* What perf's modifiers and braces ask of a counter. */
enum counter_flags {
    COUNTER_HYPERVISOR = 1 << 0,
    COUNTER_NOT_IDLE = 1 << 1,
    COUNTER_IN_GUEST = 1 << 2, /* with neither this nor the next, both count */
    COUNTER_IN_HOST = 1 << 3,
    COUNTER_PINNED = 1 << 4, /* this and the next hold for its whole batch */
    COUNTER_EXCLUSIVE = 1 << 5,
    COUNTER_IN_BRACES = 1 << 6,
};

/* For the events in braces that do not share a batch after all. */
#define BRACES_SPLIT_NOTE                                                                          \
    "the events in its braces do not fit on the counters at once, and take turns"

/* One thing to read: a perf event, or a sum of the kernel's accounts. */
struct counter {
    size_t event; /* in its batch's group, or NO_INDEX; an event is the sum of its counters */
    uint32_t type;
    uint64_t config, config1, config2;
    bool user, kernel; /* the modes counted; a shared unit knows no modes */
    bool code_unknown; /* only the real machine's sysfs would tell it; see plan.assumed */
    bool is_gauge;     /* it reads a level, such as peak memory, which is never subtracted */
    unsigned flags;
    uint64_t config3;
};

enum batch_kind {
    BATCH_SOFTWARE,
    BATCH_CORE,
    BATCH_SHARED, /* uncore, energy: opened once, CPU-wide, with no exclude bit */
    BATCH_ACCOUNTING,
    BATCH_SENSOR, /* one counter that a file or a GPU's library tells, of a unit or of each CPU */
};

/* Counters that are read together. On a PMU they are one kernel group, which the first leads. */
struct batch {
    size_t group;
    enum batch_kind kind;
    const char *pmu;
    /* Core: the CPUs of this PMU on a machine with several, else empty. Shared: its one owner. */
    struct idset cpus;
    const char *unit;    /* shared: the domain that it serves, such as "S1" */
    struct idset served; /* shared: that domain's CPUs, once the plan is prepared; empty for all */
    struct counter *counters;
    size_t counter_count;
    /*
     * If set, these counters cannot be opened. They count as 0 while nothing runs on `cpus`, and
     * take this status once something does: FLOPs on a hybrid's small cores, for example.
     */
    struct gap gap;
    struct gap stands_in_for; /* accounting, sensors: the refusal of what it replaces */
    const struct sensor *sensor;
};

/* It has the accounting's own events, such as the user time, which no region counts. */
static inline bool batch_is_bare_accounting(const struct batch *batch)
{
    return batch->kind == BATCH_ACCOUNTING && !batch->stands_in_for.status;
}

/* It is for one kind of core of a hybrid CPU, and stands still while a task is on another. */
static inline bool batch_is_of_one_kind(const struct batch *batch)
{
    return batch->kind == BATCH_CORE && idset_next(&batch->cpus, -1) >= 0;
}

struct plan_request {
    const char *const *groups; /* each as typed after -g; nothing at all gives SUMMARY */
    size_t group_count;
    const struct cpu_list *cpus; /* choose the shared units; NULL for all allowed CPUs */
    bool kernel;                 /* count kernel mode too */
    bool keep_unknown;           /* an unknown EVENT:COUNTER or name in a formula is only a gap */
    /* These make one more group, the last, with a quantity and a metric of each name in order,
     * and then the runtime. */
    const char *const *quantities;
    size_t quantity_count;
    bool without_user; /* with `kernel`: kernel mode alone */
};

/* An event without any counter has its `gap` set. */
struct plan {
    struct arena arena;
    struct group *groups;
    size_t group_count;
    struct batch *batches;
    size_t batch_count;
    bool assumed; /* the saved machine describes no PMUs, so they are as its CPU file expects */
};

/* Fails on what the user must correct. What this machine cannot count becomes a gap. */
int plan_make(struct catalog *catalog, const struct plan_request *request, struct plan **plan);
void plan_free(const struct plan *plan);

int plan_add_batch(struct plan *plan, const struct batch *batch);
/* Adds a batch with a copy of the sensor. A NULL `unit` stands for each CPU that is counted. */
int plan_add_sensor(struct plan *plan, size_t group, size_t event, const char *unit,
                    const struct sensor *sensor);
/* The first batch with a counter for the event, even one with a gap; NULL if there is none. */
const struct batch *plan_batch_of(const struct plan *plan, size_t group, size_t event);

/* The worst that is known to be in the way of a value, through its inputs; zeroed if nothing is. */
struct gap quantity_gap(const struct group *group, const struct derived *quantity);
struct gap metric_gap(const struct group *group, const struct derived *metric);
