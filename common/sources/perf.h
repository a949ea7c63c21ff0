/* perf_event as a source. Each batch is one kernel group. */
#pragma once

#include "sources/source.h"

extern const struct source perf_source;

/*
 * Opens a batch just as it is, with one descriptor for each counter. On failure nothing stays open,
 * and `refused` (may be NULL) has the counter's index.
 */
int perf_open(const struct batch *batch, const struct target *target, int *descriptors,
              size_t *refused);

/* Gives the handle these descriptors, of which -1 is none. On failure they are closed. */
int perf_keep(struct arena *arena, struct source_handle *handle, int *descriptors,
              bool leaves_room);

/* One counter of nothing, never multiplexed: its running time is the target's own. */
extern const struct batch clock_batch;

/* Intel keeps top-down metrics as 8-bit fractions, which stay exact only if they are read often. */
bool counter_is_top_down_share(const struct counter *counter);
bool batch_leads_top_down(const struct batch *batch);
/* Those fractions cannot be sampled, nor can the slots that lead them. */
bool counter_can_sample(const struct batch *batch, size_t index);
