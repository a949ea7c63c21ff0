/*
 * Runs the variants of an experiment in rounds: each round starts each variant once, in random
 * order, so that whatever else changes on the machine hits them all alike.
 */
#pragma once

#include "experiments/rule.h"
#include "invocation.h"

/* Of those that the user lists: sides, steps or placements. */
enum { MOST_LISTED_VARIANTS = 1024 };

struct variant {
    const char *label; /* stored with its runs, which then also have its number; or NULL */
    const char *pin_command, *purpose; /* of a trial's placement, and stored too; or NULL */
    unsigned step; /* stored with its runs: of a sweep, its number of CPUs or ranks */
    char **words;  /* the program, NULL-terminated */
    /* CPUs, memory and ranks. If these want a launcher, each start is a whole job. */
    struct placement_options placement;
    struct texts variables; /* NAME=value for the program */
    const char *prepare;    /* a shell command to run before each start, or NULL */
    int status;             /* set by the runner: that of the start which failed, or 0 */
    bool has_dropped_out;   /* and whether the others went on after that */
};

struct experiment {
    struct variant *variants;
    size_t variant_count;
    unsigned repeats, warmups; /* rounds that are measured, and rounds before those */
    bool keeps_order;          /* in every round */
    bool outlasts_failures;    /* a variant that fails drops out, and the others go on */
    bool is_comparison; /* the first variant is side A, and the report compares the others to it */
    struct rules rules;
};

/* A variant that does what the command line says, to be changed from there. */
struct variant variant_of_invocation(const struct invocation *invocation, const char *prepare);

/*
 * Gives the runs, by variant and then by repeat; analysis/repeats.h takes them apart. A start that
 * fails or is interrupted ends the experiment and gives `status`. A notice stands in its place,
 * unless it is all that there is. Ends the tool before the first start on a mistake in a variant,
 * and with --dry-run, after printing each job's command.
 */
struct cw_result *experiment_run(struct invocation *invocation, struct experiment *experiment,
                                 int *status);

/* Reports the result and applies the rules. Turns the runs' status into the one to end with. */
int experiment_report(struct invocation *invocation, const struct experiment *experiment,
                      const struct output *output, const struct cw_result *result, int status);

/* Both of those. */
int experiment_measure(struct invocation *invocation, struct experiment *experiment);
