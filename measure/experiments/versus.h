/* --versus. */
#pragma once

#include "experiments/runner.h"

enum { VERSUS_REPEATS = 10 };

/*
 * Adds a side for each command to an experiment that has the command line's one variant.
 * `preparations` has a command for all sides, one for each, or none.
 */
void versus_plan(struct experiment *experiment, const struct texts *commands,
                 const struct texts *preparations);
