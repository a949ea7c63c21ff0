/* What to change about a program, worked out from a result of `measure --advise`. */
#pragma once

#include "analysis/symptoms.h"

enum { MOST_FINDINGS = 5 };

struct advice {
    /* Of the rank that was busiest outside MPI, or else of the first. */
    struct symptoms typical;
    double seconds;               /* the longest run's, without MPI's start-up */
    double timings[TIMING_COUNT]; /* of all ranks, in seconds; NaN where they are not known */
    double user, system;          /* CPU time of all ranks, or NaN */
    size_t run_count;
    struct finding *findings; /* with the largest saving first */
    size_t finding_count;
    const char *unexamined; /* a list in words, or NULL */
};

bool result_is_advised(const struct cw_result *result);

/* Of all ranks of a job, and else of the last run. */
int advice_make(struct arena *arena, const struct cw_result *result, struct advice *advice);
/* NULL when memory runs out. */
json_t *advice_to_json(const struct cw_result *result);
