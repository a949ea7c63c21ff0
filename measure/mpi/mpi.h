/* measure as one rank of a job, and as the front end that starts them all. */
#pragma once

#include "invocation.h"

extern const struct feature mpi_feature;

/* Starts the launcher, gathers the ranks' results and reports them. Gives the exit status. */
int run_front_end(struct invocation *invocation);

/* A job that need not be the one of the command line. */
struct job_start {
    char **words;
    const struct placement_options *placement;
    struct texts variables; /* NAME=value for its ranks */
};

/* Ends the tool on a mistake that can be found before the start, and after --dry-run. */
void front_end_check(struct invocation *invocation, const struct job_start *start);
/* Runs the job, and adds the runs of its ranks to the result. Gives its status. */
int front_end_gather(struct invocation *invocation, const struct job_start *start,
                     struct cw_result *result);

/* Leaves each shared unit to one rank of the host, so that it is opened once. */
void rank_share_units(struct invocation *invocation, struct run_request *request);
