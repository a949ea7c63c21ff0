/* --profile, --lines and --stacks: where the time and the events go. */
#pragma once

#include "invocation.h"

extern const struct feature profile_feature;

/* Adds a profile to the runs, unless they have one or libdw is missing. */
void profile_if_possible(struct invocation *invocation);
