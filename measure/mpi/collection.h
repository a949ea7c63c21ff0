/* Runs an MPI launcher, and gathers what its ranks send with courier_send(). */
#pragma once

#include "mpi/courier.h"

struct collection {
    struct courier courier;
    bool is_kept; /* the folder is the user's */
    /* Reports the job, and gives false if that failed. */
    bool (*deliver)(const void *context, const struct cw_result *result);
    const void *context;
    bool takes_packed;          /* `deliver` knows of packed runs (results/packed.h) */
    bool first_rank_announces;  /* what it cannot count, so that the report need not */
    struct cw_result *gathered; /* if not NULL, takes the ranks' runs in place of a report */
};

/* Names the folder for the ranks' files: `kept`, or with NULL one that is removed afterwards. */
void collection_choose_folder(struct collection *collection, const char *kept);

/* Gives the status to end with. */
int collection_run(struct collection *collection, char **command);
