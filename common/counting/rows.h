/* From a counter set's readings to the rows of a result. */
#pragma once

#include "counting/counter_set.h"

/*
 * Adds a section's rows: one for each scope of the set. `before` is NULL for all since the opening,
 * and only then are groups that took turns scaled to the whole time. The run may be another
 * result's than `store`, which gets the rows.
 */
int counter_set_add_rows(struct counter_set *set, const uint64_t *before, const uint64_t *after,
                         struct cw_result *store, const struct run *run, struct section *section);

/* Sets each event's sum over all parts. Gaps end with the set. Allocates only after a failure. */
void counter_set_totals(struct counter_set *set, const uint64_t *before, const uint64_t *after,
                        size_t group, struct count *counts);

/* Tells copies of the plan's groups why counters could not be opened. */
int counter_set_explain(struct counter_set *set, struct arena *arena, struct group *groups);

/* For those who keep sums of readings, as regions do. */
struct row_request {
    const struct plan *plan;
    struct cw_result *store;
    const struct run *run;
    struct section *section;
    double seconds;
};

/* Adds one row with the sum of some stretches. NULL when memory runs out. */
struct row *rows_add(const struct row_request *request, enum scope_kind kind, const char *scope,
                     const struct stretch *stretches, size_t count);
/* Adds a unit's row, and if asked those of its boxes, unless it has nothing of the group. */
int rows_add_unit(const struct row_request *request, struct stretch stretch, bool with_boxes);
