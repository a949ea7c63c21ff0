/*
 * What the adapters have timed. Timings are events of the run's group, so the metrics on them, such
 * as load balance, are stored, merged and compared like any other.
 */
#pragma once

#include "results/result.h"

/* In nanoseconds, apart from the two numbers of ranks and threads. */
enum timing {
    /* Of a parallel region, by thread. */
    TIMING_WORK,
    TIMING_WAITING,
    TIMING_BEHIND, /* how much less it worked than the busiest thread */

    /* Of the whole run, without MPI's start-up. A rank is busy outside MPI. */
    TIMING_ELAPSED,
    TIMING_LONGEST, /* the elapsed time of the rank that took longest */
    TIMING_RANKS,
    TIMING_RANKS_BUSY,
    TIMING_BUSIEST_RANK,
    /* A thread is busy outside MPI and outside OpenMP's waiting. */
    TIMING_THREADS,
    TIMING_THREADS_BUSY,
    TIMING_BUSIEST_THREAD,
    TIMING_SERIAL,
    TIMING_COUNT
};

/* Gives a group those of the timings that it lacks, and each metric that they complete. */
int timings_add(struct cw_result *result, struct run *run, size_t group, enum timing first,
                enum timing last);
/* The index of its event, or NO_INDEX. */
size_t timing_event(const struct group *group, enum timing timing);
/* Whether a job's total is the largest of its ranks', and no sum. */
bool timing_is_largest(enum timing timing);
