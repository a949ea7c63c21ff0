/*
 * Starts a program as a child in its placement, and waits for it. The child is forked first and
 * held just before its exec, so that counters can be attached to it in between.
 */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "launch/audit.h"
#include "machine/machine.h"
#include "placement/placement.h"

struct launch_request {
    char *const *argv;
    const struct placement *placement;
    const struct cw_machine *machine;      /* needed to audit */
    const char *const *variables;          /* further NAME=value, NULL-terminated; may be NULL */
    const char *const *preload;            /* names of our libraries, NULL-terminated; or NULL */
    const struct rlimit *descriptor_limit; /* to give back to the program; may be NULL */
    bool ends_gently;                      /* if we are killed it gets SIGTERM, not SIGKILL */
    bool tells_signals;  /* launch_wait() returns at each, so also when another child ends */
    bool keep_privilege; /* the caller never holds any for its own sake */
};

struct launch_outcome {
    int status;          /* as a shell has it: the exit status, or 128 + signal */
    int signal;          /* that ended the program, or 0 */
    int passed_signal;   /* the last request to end (INT, TERM, HUP, QUIT) that came, or 0 */
    struct rusage usage; /* up to the exec after launch_release(), and then up to the end */
};

enum launch_event { LAUNCH_ENDED, LAUNCH_DEADLINE, LAUNCH_READABLE, LAUNCH_SIGNALLED };

struct launch;

/*
 * Forks the program's process, places it and holds it just before its exec. From here until
 * launch_free() the calling thread's signals are blocked, to be passed on; threads that exist
 * already must have blocked them. What the request points to must last as long.
 */
int launch_prepare(const struct launch_request *request, struct launch **launch);
pid_t launch_pid(const struct launch *launch);
/* Lets it exec. If that fails, so does this call, and `outcome` has 126 or 127. */
int launch_release(struct launch *launch, struct launch_outcome *outcome);
/*
 * Waits for the program's end, for a time on the monotonic clock (0: none) or for input on a
 * descriptor (-1: none), and returns a launch_event. `outcome` is filled at the end. The process
 * stays in /proc until launch_free().
 */
int launch_wait(struct launch *launch, uint64_t deadline_ns, int descriptor,
                struct launch_outcome *outcome);
/* After the end: what the audit found, or NULL if the placement asked for none. */
int launch_audit(struct launch *launch, struct arena *arena, struct audit **audit);
/*
 * Kills and reaps a process that has not ended, and gives the signals back. Those that came after
 * the program's end are dropped, so write the results first. NULL is ignored.
 */
void launch_free(struct launch *launch);
