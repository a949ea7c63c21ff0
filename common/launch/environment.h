/* The environment that makes a program place its threads. */
#pragma once

#include "placement/placement.h"

/*
 * Our own environment with the placement's variables, `extra` (NAME=value) and one more of our
 * libraries to preload. Each of the two may be NULL.
 */
int environment_build(struct arena *arena, const struct placement *placement,
                      const char *const *extra, const char *preload, char ***environment);

/* The name of a variable by which the user places OpenMP threads and that is overruled, or NULL. */
const char *environment_overruled(const struct placement *placement);
