/* Fits a plan to what the running kernel lets this user count. */
#pragma once

#include "events/plan.h"

/*
 * Tries each batch from `first` on, on the calling thread or else on a whole CPU. Counters that are
 * refused move to batches with a gap, and their events get that gap. A batch that is too large for
 * the counters left free is split. Events that only the kernel raises, such as context switches,
 * count in kernel mode or get a gap, since in user mode they read 0.
 */
int plan_probe(struct plan *plan, size_t first, bool cpu_wide);
