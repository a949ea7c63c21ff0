/*
 * The whole run of a program that marks regions. Whoever made the ledger counts the process tree
 * as any run does, but leaves the core events to the threads' own sets: a second set would make the
 * PMU multiplex. So totals of software events are complete, and those of core events are partial
 * where threads ran without a set.
 */
#pragma once

#include "regions/reporting.h"

/* Sets up the ledger maker's counter set for that, and returns the group to switch it on with. */
size_t whole_run_share_work(struct counter_set *set);

/* Adds the threads' counts to the run's sections, one for each group, which that set has filled. */
int whole_run_add_threads(const struct ledger_report *report,
                          const struct ledger_contents *contents);
