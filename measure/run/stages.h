/* The state of one run, and the stages that it goes through. */
#pragma once

#include "run/cgroups.h"
#include "run/control.h"
#include "run/subject.h"

struct run_state {
    const struct run_request *request;
    struct progress progress;
    struct arena arena;
    struct subject subject;
    struct control control;
    struct layout layout;
    struct counter_set set;
    uint64_t *marked, *latest; /* readings: at the start of the interval, and now */
    uint64_t marked_on_ns;     /* how long counting had been on at that start */
    struct run_cgroups cgroups;

    bool cpu_wide; /* all that runs on the CPUs counts, or all that cgroups do */
    struct instant start, end;
    struct stopwatch on_time;    /* in which counting was not paused */
    struct accounts before;      /* what the subject had used when the run began */
    struct stopwatch yield_time; /* in which the hardware's counters were given up */
    bool was_paused, has_yielded_since_mark;
    bool troubled; /* a failure during the run has been noted */
};

/* Calls one member of each observer that has it, up to the first failure. */
#define NOTIFY(state, call) stage_notify(state, offsetof(struct observer, call))

static inline int stage_notify(struct run_state *state, size_t call_offset)
{
    for (struct observer *each = state->request->observers; each; each = each->next) {
        observer_call *call = *(observer_call **)((char *)each + call_offset);
        if (call)
            TRY(call(each, &state->progress));
    }
    return 0;
}

static inline int stage_add_notice(struct run_state *state, struct notice notice)
{
    return run_add_notice(state->progress.result, state->progress.run, &notice);
}

/* Prepares the plan, and describes the run. */
int stage_plan(struct run_state *state);
/* Forks and opens. */
int stage_set_up(struct run_state *state);
/* Starts the subject and attends to it until it ends. */
int stage_conduct(struct run_state *state, struct launch_outcome *outcome);
/* Marks the counts that leave out work: before the totals are made, and after. */
int stage_check_time(struct run_state *state);
int stage_check_faults(struct run_state *state);
/* Completes the run in the result. */
int stage_conclude(struct run_state *state, const struct launch_outcome *outcome);

/* Fails, with a message that starts with `lead`, if anything of the run cannot be counted. */
int stage_refuse_gaps(const struct run_state *state, const char *lead);
