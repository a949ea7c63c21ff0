/* --try. */
#pragma once

#include "experiments/runner.h"

/* Without -r. It is the fewest that give a median with 95% confidence. */
enum { TRIAL_REPEATS = 6 };

/*
 * Turns the experiment's one variant into one for each expression, and for each of our candidates
 * if "auto" is among them, and ranks or lists those. Gives the exit status.
 */
int trial_measure(struct invocation *invocation, struct experiment *experiment,
                  const struct texts *expressions);
