/* Finds what went wrong in a run's placement, and adds it to the audit as warnings. */
#pragma once

#include "launch/audit.h"
#include "launch/observation.h"
#include "machine/machine.h"
#include "placement/placement.h"

struct thread_stay {
    unsigned thread_id;
    struct stay stay;
};

struct evidence {
    struct arena *arena;
    const struct cw_machine *machine;
    const struct placement *placement;
    struct audit *audit; /* with its threads in order of creation */
    struct thread_stay *stays;
    size_t stay_count;
    const struct thread_facts *crashed; /* the main thread of the first child that did, or NULL */
    uint64_t samples;
    bool traced;
};

int warnings_add(const struct evidence *evidence);
/* Warns if the program failed, by its status as a shell has it and the signal that ended it. */
int warnings_add_failure(struct arena *arena, struct audit *audit, int status, int signal_number);
