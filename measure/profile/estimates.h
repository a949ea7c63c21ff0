/* From sums of samples to counts with an error, and what the samples leave over of the totals. */
#pragma once

#include "profile/tally.h"

struct channel_total {
    double sampled;              /* what all of its samples stand for */
    double weight;               /* what a typical one does */
    double counted;              /* exactly, while it was sampled */
    double scale;                /* from there to the whole run, if its counter was shared */
    double in_kernel, left_over; /* of `counted`, what gave no samples */
    const struct gap *gap;       /* why its functions lack some of their work, or NULL */
};

struct estimator {
    const struct channel *channels;
    struct channel_total *totals; /* one for each */
    bool has_losses;              /* what is left over is in part the kernel's lost samples */
    bool is_partial;              /* so many were lost that functions lack some of their work */
};

/* The run must have its totals. */
struct estimator estimator_make(struct arena *arena, const struct tally *tally,
                                const struct progress *progress);

void sample_sum_add(struct sample_sum *sum, const struct sample_sum *more);
/* What the samples stand for, before scaling. */
double estimate_amount(const struct channel *channel, const struct sample_sum *sum);
struct count estimate_count(const struct estimator *estimator, size_t channel,
                            const struct sample_sum *sum);
/* The count for a channel's `in_kernel` or `left_over`. */
struct count estimate_rest(const struct estimator *estimator, size_t channel, double amount);

/* A group's section for the whole run. */
struct section *whole_run_of(const struct run *run, size_t group);
/* "[lost]" or "[unsampled]". */
const char *left_over_name(const struct estimator *estimator);
