/* --auto: regions for an unmodified program, which preloaded adapters mark. */
#pragma once

#include "invocation.h"

extern const struct feature auto_feature;

/* Has the markers' observer preload the adapters in a list such as "omp,mpi"; all if it is empty.
 */
void auto_adapt(struct invocation *invocation, struct observer *markers, const char *list,
                bool are_apart);
