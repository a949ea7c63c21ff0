/* What to count in one run, and how others follow it. */
#pragma once

#include "counting/counter_set.h"
#include "launch/launch.h"
#include "results/result.h"

struct run_request;

/* The run under way, as observers see it. */
struct progress {
    const struct run_request *request;
    struct counter_set *set; /* has its parts once the program is forked */
    const uint64_t *reading; /* the set's last, at the end */
    struct cw_result *result;
    struct run *run;
    pid_t pid;                   /* the program's or the attached process; 0 until there is one */
    const struct gap *outliving; /* at the end, if some of its processes run on; else NULL */
    size_t group;                /* whose turn it is; past the last if the program switches them */
    bool paused;
    const struct ledger_map *ledger; /* of the markers, from their observer's `planned`; or NULL */
};

struct observer;
typedef int observer_call(struct observer *self, struct progress *progress);

/* Follows a run or takes part in it. Each call may be NULL, and gives 0 or -errno. */
struct observer {
    struct observer *next;
    void *context;
    bool program_reads;  /* the program will read counters itself */
    bool needs_cpu_time; /* in every group */
    /* `planned` may set these, and may have the set leave some kinds of batch to the program. */
    const char *const *variables; /* NAME=value for the program, NULL-terminated */
    const char *const *preload;   /* names of our libraries for it to load, in the same way */
    int descriptor;               /* to watch, if there is a `readable` */

    observer_call *planned;  /* before the fork */
    observer_call *starting; /* just before the exec */
    observer_call *readable;
    observer_call *switched; /* counting has been paused, or goes on */
    observer_call *reopen;   /* the user has moved the log away, and wants a new one */
    int (*interval)(struct observer *self, struct progress *progress,
                    const struct section *section);
    /* The run has its times and status, and the engine's own sections. */
    observer_call *ended;
    observer_call *release; /* always, also after a failure */
};

enum wanted_rows {
    ROWS_AFFORDABLE, /* a row for each CPU, unless starting threads would become slow */
    ROWS_PER_CPU,
    ROWS_TOTALS,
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
    const char *const
        *cgroups; /* patterns of those to count, in place of the command or beside `system` */
    size_t cgroup_count;
    enum wanted_rows rows;
    bool boxes;  /* add a row for each box of a shared unit */
    bool strict; /* fail, before the start, if anything cannot be counted */

    uint64_t rotation_ns; /* each group's turn; 0 for the default */
    uint64_t interval_ns; /* of a timeline, or 0 */
    bool keep_intervals;  /* in the result, besides showing them to observers */
    bool paused;          /* at the start */
    uint64_t delay_ns;    /* paused for this long */
    const char
        *control; /* "FIFO" that takes the commands of run/control.h, or "FIFO,ANSWER_FIFO" */

    struct observer *observers;
};

/* The CPUs that the subject may use if none are chosen. Our own mask binds only what we start. */
static inline const struct idset *request_reach(const struct run_request *request)
{
    return request->command ? &request->machine->allowed : &request->machine->online;
}
