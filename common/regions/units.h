/*
 * Shared units in regions. A unit is read by the first of its threads to enter a region and by the
 * last to leave, so it counts once, however many threads and processes are inside.
 */
#pragma once

#include "regions/state.h"

/* In place of a CPU: the entry stands for the threads of all units. */
enum { ALL_UNITS = -1 };

/* Gives a region its record of the units, unless it has one. */
int units_prepare(const struct session *session, struct ledger_region *region);

void units_enter(const struct session *session, struct ledger_entry *entry, int cpu);
/* `scratch` has room for the words of all units. */
void units_leave(const struct session *session, struct ledger_entry *entry, bool finished,
                 uint64_t *scratch);
/* Zeroes the region's sums once every thread that added to them has reset it. */
void units_reset(const struct session *session, struct ledger_entry *entry);
/* Copies the region's record while no other thread changes it. */
void units_copy(const struct session *session, const struct ledger_entry *entry, void *copy);
