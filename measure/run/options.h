/* The options that say what to count, where and when. */
#pragma once

#include <stdint.h>

#include "cli/options.h"

struct run_options {
    const char *pinned_cpus, *counted_cpus;
    struct texts groups, metrics; /* after parsing, the groups include the metrics */
    const char *tables;
    unsigned pid;
    bool system, kernel, strict, separate, boxes, per_cpu, totals, paused;
    uint64_t turn_ns, interval_ns, duration_ns, delay_ns;
    const char *control;
};

extern const struct option_spec run_option_specs[];
