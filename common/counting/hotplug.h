/*
 * CPUs that go offline and come back under a set that `follows_cpus`.
 *
 * The events of such a CPU stop for good, so its parts are opened again, and what they had counted
 * is added to their readings. The stretch in which a CPU changed has no count for it. One that is
 * offline throughout takes nothing from a total, since nothing ran there.
 *
 *     counter_set_read() -> hotplug_find() -> hotplug_spoil() -> rows -> hotplug_renew()
 */
#pragma once

#include "counting/counter_set.h"

/* Adds the CPUs that changed. Only a set with whole CPUs can tell, as their clocks always run. */
int hotplug_find(const struct counter_set *set, struct arena *arena, struct idset *changed);
/* Takes the counts of these CPUs out of the latest reading. */
void hotplug_spoil(struct counter_set *set, const struct idset *changed, uint64_t *latest);
/* Opens their parts again, with that group on, and starts them afresh in both readings. */
int hotplug_renew(struct counter_set *set, const struct idset *changed, size_t group,
                  uint64_t *marked, uint64_t *latest);
