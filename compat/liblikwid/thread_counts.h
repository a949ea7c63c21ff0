/*
 * Counts as liblikwid hands them out: plain doubles for each thread, NaN where there is none. They
 * are copied from libcorewise's tables, which have done all scaling. LIKWID has no place for a
 * shared unit such as a memory controller, so its count goes to one of the threads.
 */
#pragma once

#include "events/group.h"
#include "layer.h"

struct thread_counts {
    int cpu, calls;
    double seconds;
    double *events;
    size_t event_count;
};

/* Makes room for the group's events, which all start as NaN. */
int thread_counts_new(struct arena *arena, const struct group *group, int cpu,
                      struct thread_counts *counts);

/* Takes time, calls and counts from a thread's or a CPU's scope of a table. */
void thread_counts_fill(struct thread_counts *counts, const struct group *group,
                        const struct cw_table *table, int scope);

/*
 * After that, adds a shared unit's counts to the first thread on one of its CPUs, or else to the
 * very first. The other threads on its CPUs get 0, so that the sum over all threads is right.
 * Unless `is_ours`, another thread has reported the counts already, and all get 0. A gauge, such as
 * a temperature, is not summed, so each thread on its CPUs gets it.
 */
int threads_add_unit(struct thread_counts *threads, size_t count, const struct group *group,
                     const struct cw_table *table, int scope, bool is_ours);
/* The same for all units of the table. */
int threads_add_units(struct thread_counts *threads, size_t count, const struct group *group,
                      const struct cw_table *table);

bool scope_is_unit(const struct cw_table *table, int scope);
/* `unit` is the name of a scope, such as "S1". False for a CPU that is not known. */
bool serves_cpu(const struct cw_machine *machine, const char *unit, int cpu);

/* Each gives NaN for NULL counts or a NULL group, or for an index that is out of range. */
double thread_event(const struct thread_counts *counts, int event);
double thread_metric(const struct thread_counts *counts, const struct group *group, int metric);
