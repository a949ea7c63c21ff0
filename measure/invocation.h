/* What every mode of measure is given, and how a mode joins the tool. */
#pragma once

#include "cli/common_options.h"
#include "cli/placement_options.h"
#include "run/engine.h"
#include "run/options.h"

struct invocation {
    struct arena arena;
    struct common_options common;
    struct placement_options placement;
    struct run_options run;
    char **words; /* the plain words, NULL-terminated: a program and its arguments, or files */
    size_t word_count;
    struct observer *observers;    /* of every run */
    bool has_markers;              /* the program's own are counted */
    bool takes_stacks;             /* so a picture is a flame graph */
    bool announced;                /* what cannot be counted has been said */
    struct inputs *inputs;         /* set if the program is to run more than once */
    const char *front_end_options; /* the long names of those that a job's ranks do not get */
};

/* Has an observer, and those that it leads to, come after all the others. */
void invocation_append_observer(struct invocation *invocation, struct observer *observer);

/* A folder's part of the tool. Any member may be NULL. */
struct feature {
    struct option_table options;
    /* Called for all features before any mode: adds an observer, say. */
    void (*prepare)(struct invocation *invocation);
    /* Whether the options ask for this mode; the first that says so runs. */
    bool (*chosen)(const struct invocation *invocation);
    /* Gives the exit status. */
    int (*run)(struct invocation *invocation);
};

/*
 * The steps of an ordinary run, for modes that make runs of their own. Each ends the tool on an
 * error.
 */

/* Loads the machine, with machine_flags beyond what the options need, and resolves the options. */
struct run_request invocation_request(struct invocation *invocation, unsigned machine_flags);
void invocation_release(struct run_request *request);
/* Where a program's report goes: checks -o, so call it before the run. */
struct output invocation_output(struct invocation *invocation);
/* Call it first if the program will run again, so that each run gets the same input. */
void invocation_keep_input(struct invocation *invocation);
/*
 * One measurement as the options have it: says once what cannot be counted, and runs once, or once
 * for each group. Gives false if a run failed or was interrupted, so that no other should follow.
 */
bool invocation_measure(struct invocation *invocation, const struct run_request *request,
                        struct cw_result *result, struct launch_outcome *outcome);
