/* The options that place a program, which pin and measure share. */
#pragma once

#include "cli/rank_options.h"
#include "machine/machine.h"
#include "placement/placement.h"

struct placement_options {
    const char *cpus; /* the expression, or NULL; each tool has its own option for it */
    const char *memory, *skip;
    bool interleave, bind, sweep, set_only, per_thread, per_process, audit;
    bool is_running;           /* the process is there already, with an environment of its own */
    struct rank_options ranks; /* has a table of its own */
};

extern const struct option_spec placement_option_specs[];

/* The machine_flags with which to load the machine. */
unsigned placement_options_needs(const struct placement_options *options);

bool placement_options_touch_memory(const struct placement_options *options);

/* Says what the user should know of the placement. Ends the tool if there can be none. */
struct placement placement_options_resolve(struct arena *arena,
                                           const struct placement_options *options,
                                           const struct cw_machine *machine);

/* All of that but memory. For a plain list of CPUs, a bare machine serves. */
struct placement placement_options_resolve_cpus(struct arena *arena,
                                                const struct placement_options *options,
                                                const struct cw_machine *machine);
