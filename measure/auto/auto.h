/* --auto: regions for an unmodified program, which preloaded adapters mark. */
#pragma once

#include "invocation.h"

extern const struct feature auto_feature;

/* Has the markers' observer preload the adapters that --auto lists, or else all. */
void auto_adapt(struct invocation *invocation, struct observer *markers, bool are_apart);
