/*
 * Regions that read the counters in one call of many. A thread's first call is often unlike the
 * others, so it is always read and stands only for itself. Of each run of `period` calls after it,
 * one is chosen at random, so that no rhythm of the program can fall in with the choice.
 */
#pragma once

#include "regions/state.h"

/* Gives the entry room for its sample, unless it has that or the period is 1. */
int sampling_set_period(struct marker_thread *thread, struct ledger_entry *entry, uint32_t period);
/* At a start: gives the entry TRAIT_UNREAD or TRAIT_CHOSEN, or for a first call neither. */
void sampling_choose(struct marker_thread *thread, struct ledger_entry *entry);
/* Adds a chosen call to the entry's sample for that group. */
void sampling_add(const struct marker_thread *thread, const struct ledger_entry *entry,
                  size_t group, const uint64_t *before, const uint64_t *after);
void sampling_reset(const struct marker_thread *thread, struct ledger_entry *entry);
