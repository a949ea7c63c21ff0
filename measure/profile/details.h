/* Turns a profile's samples of time into the lines and call stacks that a result stores. */
#pragma once

#include "profile/estimates.h"

/* The lines of the hottest functions. Their sections must be in the run. */
void add_lines(const struct tally *tally, const struct progress *progress);
void add_frames(const struct tally *tally, const struct estimator *estimator,
                const struct progress *progress);
