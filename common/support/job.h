/* Who this process is in a batch or MPI job, as its launcher's variables tell. */
#pragma once

#include <stdbool.h>

#include "support/arena.h"

enum { MOST_RANKS = 1 << 24 };

/* A rank is -1 and a count is 0 where the launcher does not tell, or there is none. */
struct rank {
    int number, local_number; /* in the job, and on this host */
    unsigned count, local_count;
};

struct rank job_member(void);

static inline int job_rank(void)
{
    return job_member().number;
}

/* Whether the job is known to have other ranks. Some launchers do not tell its size. */
static inline bool rank_has_peers(struct rank rank)
{
    return rank.count > 1 || rank.local_count > 1 || rank.number > 0;
}

/* False only for a process that is no rank, or that is known to be its host's only one. */
static inline bool rank_may_share_host(struct rank rank)
{
    return rank.number >= 0 && rank.local_count != 1;
}

/* Whether a name, such as localhost or 127.0.0.1, means whichever host it is used on. */
bool host_is_loopback(const char *name);
/* The host's name up to its first dot, or under srun the node's; NULL when memory runs out. */
const char *job_host(struct arena *arena);
/* The batch system's id of the job, or NULL. */
const char *job_id(void);
/* What tells this start of the launcher from others, or NULL. */
const char *job_launch_id(struct arena *arena);
