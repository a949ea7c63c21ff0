/* Where a program's threads and pages are to go. Plain data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/idset.h"

enum memory_policy { MEMORY_POLICY_DEFAULT, MEMORY_POLICY_BIND, MEMORY_POLICY_INTERLEAVE };

/* Zeroed places nothing. */
struct placement {
    const char *expression; /* as typed, or NULL */
    struct cpu_list cpus;
    struct cpu_list host_cpus; /* where `cpus` is one rank's share: those of all ranks here */
    bool set_only;
    bool per_thread;  /* even the threads of a managed runtime, such as Java, get a CPU each */
    bool per_process; /* child processes get a CPU each, and threads do not */
    uint64_t skip_mask;
    enum memory_policy memory_policy;
    struct idset memory_nodes; /* OS ids; those of the policy and of the sweep */
    bool sweep, audit;
    bool quiet; /* no warning from inside the program */
};

/* Whether CPUs are handed out one by one, which takes two different CPUs or more. */
static inline bool placement_hands_out_cpus(const struct placement *placement)
{
    for (size_t i = 1; i < placement->cpus.count && !placement->set_only; i++)
        if (placement->cpus.cpus[i] != placement->cpus.cpus[0])
            return true;
    return false;
}

static inline bool placement_is_per_thread(const struct placement *placement)
{
    return !placement->per_process && placement_hands_out_cpus(placement);
}
