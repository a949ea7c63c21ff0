/*
 * The one way from a request to a plan for counting on this machine: make it, try it on the running
 * kernel, and fall back where that refuses. Nothing changes the plan afterwards.
 */
#pragma once

#include "events/plan.h"

enum prepare_flags {
    PREPARE_CPU_WIDE = 1 << 0, /* all that runs on some CPUs will count, and not some tasks */
    /* A group that gets none of its hardware events gets CPU time, faults and switches. */
    PREPARE_BASICS = 1 << 1,
    PREPARE_UNITS_ELSEWHERE = 1 << 2, /* another rank counts the shared units */
    PREPARE_SELF_READING = 1 << 3,    /* the counted program reads counters itself */
    PREPARE_PERF_ONLY = 1 << 4, /* accounting stands in for nothing, as it has no value by CPU */
    PREPARE_CPU_TIME = 1 << 5,  /* every group gets CPU time */
    PREPARE_CGROUPS = 1 << 6,   /* with PREPARE_CPU_WIDE: only the tasks of cgroups will count */
};

/* Leaves NULL on failure. */
int plan_prepare(struct catalog *catalog, const struct plan_request *request, unsigned flags,
                 const struct plan **plan);

/* Why perf_event gives not even software events, so that accounting stands in for all; or NULL. */
const struct gap *plan_perf_refusal(const struct plan *plan);

/*
 * Fails, with the reason, if anything of a group cannot be counted. `group` is the plan's or a copy
 * of it. A denial goes first, since the user can have it lifted. What is merely not counted, such
 * as a unit that another rank reads, fails only if `all` is set.
 */
int plan_refuse_gaps(const struct plan *plan, size_t index, const struct group *group, bool all);
