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

/* For this and the other steps that build a plan's batches anew: takes them all out of it. */
static inline const struct batch *plan_take_batches(struct plan *plan, const struct batch **end)
{
    const struct batch *first = plan->batches;
    *end = plan->batch_count ? first + plan->batch_count : first;
    plan->batches = NULL;
    plan->batch_count = 0;
    return first;
}

static inline struct event *plan_event_of(const struct plan *plan, const struct batch *batch,
                                          size_t counter)
{
    return &plan->groups[batch->group].events[batch->counters[counter].event];
}
