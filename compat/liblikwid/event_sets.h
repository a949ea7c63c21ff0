/* The numbered groups that perfmon_* and the markers share. All of this needs the lock. */
#pragma once

#include "labels.h"
#include "thread_counts.h"

struct event_set {
    struct arena arena;
    struct group group;
    char *text; /* as it was asked for */
    struct event_label *labels;
    char *description;         /* once it has been looked up */
    struct counting *counting; /* once it has been set up */
};

struct perfmon {
    struct arena arena;
    struct cpu_list cpus; /* empty until it is initialized */
    struct event_set **sets;
    size_t set_count;
    size_t first_marker_set, marker_set_count;
    struct event_set *active; /* by perfmon_setupCounters() */
};

extern struct perfmon perfmon;

/* NULL if there is no such set. */
struct event_set *event_set_at(int index);
const struct group *event_set_group(int index);

/* Adds the markers' groups, which `texts` ask for, in place of those of an earlier round. */
int event_sets_adopt(const struct cpu_list *cpus, const struct group *groups,
                     const char *const *texts, size_t count);

/* Of counting.c: frees what perfmon_setupCounters() has opened, if anything. */
void counting_close(struct event_set *set);
