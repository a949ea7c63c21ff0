/* The placements that are worth trying on a machine, this one or a saved one. */
#pragma once

#include "machine/machine.h"

/* A placement in terms of pin's options, and what those come to on the machine. */
struct placement_candidate {
    const char *purpose; /* such as "compact, with SMT" */
    const char *cpus;    /* an expression, or NULL */
    const char *per_domain;
    unsigned ranks;   /* on each host; 0 outside a job */
    unsigned threads; /* of each rank; 0 if that follows from the rest */
    bool interleave;
    bool is_unpinned;        /* the scheduler or the launcher decides */
    struct cpu_list *shares; /* one for each rank, or the program's; NULL if it is not pinned */
};

/* What the user has settled. Zeroed leaves all open, for a program that is no job. */
struct candidate_limits {
    bool is_job;
    unsigned ranks, most_ranks; /* on each host */
    unsigned threads;
    bool keeps_memory; /* the memory policy is given */
    bool needs_pinning;
};

struct candidates {
    struct placement_candidate *items;
    size_t count;
};

enum { CANDIDATE_NEEDS = MACHINE_CACHES | MACHINE_KINDS };

/*
 * Compact and scattered, with and without SMT, a rank in each domain, local and interleaved memory.
 * Of those that use the machine in the same way, only the first is kept. Fails if the ranks and
 * threads do not fit. The machine must have been loaded with CANDIDATE_NEEDS.
 */
int candidates_choose(const struct cw_machine *machine, struct arena *arena,
                      const struct candidate_limits *limits, struct candidates *candidates);
