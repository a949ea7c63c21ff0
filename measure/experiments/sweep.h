/* --scaling. */
#pragma once

#include "experiments/runner.h"

/*
 * Turns the experiment's one variant into one for each step of the list, or of ours if that is
 * empty, and measures or lists them. Gives the exit status.
 */
int sweep_measure(struct invocation *invocation, struct experiment *experiment, const char *list);
