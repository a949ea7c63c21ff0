/* Results as LIKWID has them: plain numbers for each thread, with no column for shared units. */
#pragma once

#include "events/group.h"
#include "layer.h"

struct thread_counts {
    int cpu, calls;
    double seconds;
    double *events;
    size_t event_count;
};

/* A reading of the group in which nothing is counted yet. */
int thread_counts_new(struct arena *arena, const struct group *group, int cpu,
                      struct thread_counts *counts);

/* Takes time, calls and counts from a thread's or a CPU's scope of a table. */
void thread_counts_fill(struct thread_counts *counts, const struct group *group,
                        const struct cw_table *table, int scope);

/*
 * After that, adds what a shared unit counted to the first reading on one of its CPUs, or else to
 * the very first. The others on its CPUs get 0, so that the sum over all is right. Unless
 * `is_ours`, the count is given out elsewhere and all get 0.
 */
int threads_add_unit(struct thread_counts *threads, size_t count, const struct group *group,
                     const struct cw_table *table, int scope, bool is_ours);
/* The same for all units of the table. */
int threads_add_units(struct thread_counts *threads, size_t count, const struct group *group,
                      const struct cw_table *table);

bool scope_is_unit(const struct cw_table *table, int scope);
/* `unit` is the name of a domain, such as "S1". */
bool unit_serves(const struct cw_machine *machine, const char *unit, int cpu);

/* Each gives NaN for a NULL reading or group, or for an index that it does not have. */
double thread_event(const struct thread_counts *counts, int event);
double thread_metric(const struct thread_counts *counts, const struct group *group, int metric);
