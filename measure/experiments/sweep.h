/* --scaling. */
#pragma once

#include "experiments/runner.h"

/* Turns an experiment with the command line's one variant into one with a variant for each step. */
void sweep_plan(struct invocation *invocation, struct experiment *experiment);
