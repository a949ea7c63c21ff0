/* The options that say what to count, where and when. */
#pragma once

#include <stdint.h>

#include "cli/options.h"

struct run_options {
    const char *pinned_cpus, *counted_cpus;
    struct texts groups, metrics; /* after parsing, the groups include the metrics */
    struct texts cgroups;
    const char *tables;
    unsigned pid;
    bool system, kernel, strict, separate, boxes, per_cpu, totals, paused, line_protocol;
    uint64_t turn_ns, interval_ns, duration_ns, delay_ns;
    const char *control;
};

/* Whether they ask to count what runs anyway, so that a program is not needed. */
static inline bool run_options_watch_node(const struct run_options *options)
{
    return options->system || options->cgroups.count;
}

extern const struct option_spec run_option_specs[];
