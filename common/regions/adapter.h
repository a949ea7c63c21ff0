/*
 * Between libcorewise and the adapters of `measure --auto`, which are preloaded into a program.
 * The library finds their setter by name and hands over its calls, so it exports nothing for them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "results/origin.h"

#define ADAPTER_CALLS_SETTER "corewise_set_adapter_calls"

/*
 * A parallel region is named by its address and its file, in this form, until `measure` has looked
 * up its function and line.
 */
#define OPENMP_PREFIX "omp:"
#define OPENMP_SITE_FORMAT OPENMP_PREFIX "%#lx in %s"

/* What keeps an adapter from seeing all that a program does. */
enum obstacle {
    OBSTACLE_OMPT_TOOL,
    OBSTACLE_OMPT_OFF,
    OBSTACLE_NESTED_TEAM,
    OBSTACLE_MANY_TASKS,
    OBSTACLE_PMPI_TOOL_AHEAD,  /* its calls never reach us */
    OBSTACLE_PMPI_TOOL_BEHIND, /* ours go through it */
    OBSTACLE_COUNT
};

/* It belongs to the adapter, and lasts as long as the process. */
struct automatic_region {
    const char *name;
    enum origin origin;
    uint32_t number; /* the library's; 0 at first */
};

struct adapter_calls {
    /* Work that is resumed, as after a barrier, counts as no further call. */
    void (*start)(struct automatic_region *region, bool is_resumed);
    void (*stop)(struct automatic_region *region);
    /* The caller has led a team of that size through the region, from that tick until now. */
    void (*end_team)(struct automatic_region *region, uint64_t start_tick, unsigned size);
    /*
     * For a function that polls, after a stop: adds the calls that went unmarked since the last
     * time, and gives how many may do so next.
     */
    unsigned (*add_unmarked)(struct automatic_region *region, unsigned calls);
    /* `culprit` is a file or a setting. */
    void (*meet_obstacle)(enum obstacle obstacle, const char *culprit);
};

typedef void adapter_calls_setter(const struct adapter_calls *calls);
