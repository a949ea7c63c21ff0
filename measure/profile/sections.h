/* Turns a profile's sums into regions: "function:NAME", "library:NAME", "function:NAME@REGION". */
#pragma once

#include "profile/estimates.h"

/* Adds them to each group of the run, hottest first, with a row for each thread. */
void add_sampled_sections(const struct tally *tally, const struct estimator *estimator,
                          const struct progress *progress);
