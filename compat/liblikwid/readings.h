/* Results as LIKWID has them: plain numbers for each thread, with no column for shared units. */
#pragma once

#include "events/group.h"
#include "layer.h"

struct reading {
    int cpu, calls;
    double seconds;
    double *events;
    size_t event_count;
};

/* A reading of the group in which nothing is counted yet. */
int reading_new(struct arena *arena, const struct group *group, int cpu, struct reading *reading);

/* Takes time, calls and counts from a thread's or a CPU's scope of a table. */
void reading_fill(struct reading *reading, const struct group *group, const struct cw_table *table,
                  int scope);

/*
 * After that, adds what a shared unit counted to the first reading on one of its CPUs, or else to
 * the very first. The others on its CPUs get 0, so that the sum over all is right. Unless
 * `is_ours`, the count is given out elsewhere and all get 0.
 */
int readings_add_unit(struct reading *readings, size_t count, const struct group *group,
                      const struct cw_table *table, int scope, bool is_ours);
/* The same for all units of the table. */
int readings_add_units(struct reading *readings, size_t count, const struct group *group,
                       const struct cw_table *table);

bool scope_is_unit(const struct cw_table *table, int scope);
/* `unit` is the name of a domain, such as "S1". */
bool unit_serves(const struct cw_machine *machine, const char *unit, int cpu);

/* Each gives NaN for a NULL reading or group, or for an index that it does not have. */
double reading_event(const struct reading *reading, int event);
double reading_metric(const struct reading *reading, const struct group *group, int metric);
