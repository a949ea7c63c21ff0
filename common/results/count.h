/* A count with what is known of its quality. */
#pragma once

#include <stdint.h>

#include "events/group.h"

/* Zeroed does not exist in its scope, so a count that nobody set can never pass for a 0. */
struct count {
    enum cw_status status;
    uint64_t value;                 /* extrapolated if scaled */
    uint64_t raw;                   /* as counted */
    uint64_t running_ns, wanted_ns; /* how long it counted, and should have; 0 if never in doubt */
    const struct gap *gap; /* why it is missing or partial; NULL if its event's gap says that */
    double error; /* of a value that rests on a sample: half of its 95% confidence interval */
    /* If not 0, it is the mean over so many sensors, as of temperature, and so is a total of it. */
    unsigned sensors;
    unsigned
        carries; /* of a sum, as over a long and large job: 2^64 times this belongs to it too */
};

struct count count_exact(uint64_t value);
/* Measured, scaled or not-counted, by the two times. Subtract raw readings before calling it. */
struct count count_scaled(uint64_t raw, uint64_t running_ns, uint64_t wanted_ns);
/* Has the gap's status. If that is `partial` it is a 0, which makes a sum partial. */
struct count count_of_gap(const struct gap *gap);
/* The count with a gap that arose as it was counted; `gap` may be NULL. A refusal stays. */
struct count count_with_gap(struct count count, const struct gap *gap);
/* Makes the count's gap the arena's own. */
int count_keep(struct arena *arena, struct count *count);
/* The share of the time in which it counted, from 0 to 1. */
double count_coverage(const struct count *count);

/* value * numerator / denominator, rounded, and without overflow. */
uint64_t scale_exactly(uint64_t value, uint64_t numerator, uint64_t denominator);

/* Adds counts up. Zeroed is empty. */
struct count_sum {
    struct count counted; /* without the numbers, which may outgrow it */
    struct count missed;  /* the addends that never got a counter */
    struct count missing; /* the worst of the addends that cannot be made up for */
    unsigned __int128 value, raw, running_ns, wanted_ns, missed_ns;
};

void count_sum_add(struct count_sum *sum, const struct count *addend);
/* Parts that never got a counter are extrapolated from the others, which makes the sum scaled. */
struct count count_sum_result(const struct count_sum *sum);
