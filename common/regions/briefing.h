/* What a ledger's maker leaves in it for the processes that will mark regions, as JSON. */
#pragma once

#include "regions/ledger.h"
#include "results/result.h"

/*
 * Makes a ledger, and returns its descriptor. It holds the plan's batches, the CPUs that threads
 * count on (anywhere if empty), and the run with its machine and groups.
 */
int briefing_write(const struct plan *plan, const struct cpu_list *cpus, struct run *run,
                   struct ledger_map *map);

/* The plan has batches and a number of groups, but not the groups. It lives in the arena. */
int briefing_read_plan(struct arena *arena, const struct ledger *ledger, const struct plan **plan,
                       struct idset *cpus);
/* A result with that run, for programs that read their own totals. Free it even after a failure. */
int briefing_read_run(const struct ledger *ledger, struct cw_result **result);
