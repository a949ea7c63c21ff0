/* Counts one run: of a program, of a running process, or of a stretch of time. Prints nothing. */
#pragma once

#include "events/plan.h"
#include "launch/launch.h"
#include "results/result.h"

struct run_request;

/* The run under way, as observers see it. */
struct progress {
    const struct run_request *request;
    struct plan *plan; /* probed; gaps and notes set on its events reach the result */
    struct cw_result *result;
    struct run *run;
    pid_t pid;    /* the program's or the attached process; 0 until there is one */
    size_t group; /* whose turn it is */
    bool paused;
};

struct observer;
typedef int observer_call(struct observer *self, struct progress *progress);

/* Follows a run or takes part in it. Each call may be NULL, and gives 0 or -errno. */
struct observer {
    struct observer *next;
    void *context;
    /* It counts for itself: the engine opens no event, and adds no section. */
    bool counts;
    /* `planned` may set these two. */
    const char *const *variables; /* NAME=value for the program, NULL-terminated */
    int descriptor;               /* to watch, if there is a `readable` */

    observer_call *planned;  /* before the fork */
    observer_call *starting; /* just before the exec */
    observer_call *readable;
    observer_call *switched; /* `group` or `paused` */
    int (*interval)(struct observer *self, struct progress *progress,
                    const struct section *section);
    /* The run has its times and status, and the engine's own sections. */
    observer_call *ended;
};

enum breakdown {
    BREAKDOWN_AFFORDABLE, /* a row for each CPU, unless starting threads would become slow */
    BREAKDOWN_PER_CPU,
    BREAKDOWN_TOTALS,
};

/* Beyond the machine, the catalog and something to count, all may be left zeroed. */
struct run_request {
    const struct cw_machine *machine;
    struct catalog *catalog;
    struct plan_request plan; /* without `cpus`, the chosen CPUs choose the shared units */
    bool units_elsewhere;     /* another rank counts the shared units */

    char *const *command;
    const struct placement *placement; /* of the command; its CPUs are counted, unless `cpus` */
    const char *const *variables;      /* NAME=value for the command, NULL-terminated */
    pid_t pid;                         /* a running process to count instead */
    uint64_t duration_ns;              /* without a command: when to stop; 0 waits for a signal */

    const char *expression; /* of `cpus`, as typed */
    struct cpu_list cpus;   /* to count on, without pinning */
    bool system;            /* count all that runs on the CPUs; implied without command or pid */
    enum breakdown breakdown;
    bool boxes;  /* add a row for each box of a shared unit */
    bool strict; /* fail, before the start, if anything cannot be counted */

    uint64_t rotation_ns; /* each group's turn; 0 for the default */
    uint64_t interval_ns; /* of a timeline, or 0 */
    bool keep_intervals;  /* in the result, besides showing them to observers */
    bool paused;          /* at the start */
    uint64_t delay_ns;    /* paused for this long */
    const char *control;  /* "FIFO" that takes the lines "on" and "off", or "FIFO,ANSWER_FIFO" */

    struct observer *observers;
};

/*
 * Adds one run to the result and fills `outcome`, whose status is the one to end with. On failure
 * that is 125, 126 or 127, and the result has no new run. After a run that a signal asked to end,
 * further such signals are ignored, so that the results can be written.
 */
int engine_run(const struct run_request *request, struct cw_result *result,
               struct launch_outcome *outcome);

/* Fails as engine_run() would on a group or an event that is mistyped or, if strict, not to be had.
 */
int engine_check(const struct run_request *request);

/* As run_add_group(), but a name that the run has already gets a number: "Custom-2". */
int engine_add_group(struct cw_result *result, struct run *run, const struct group *group);
