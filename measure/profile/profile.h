/* --profile, --lines and --stacks: where the time and the events go. */
#pragma once

#include "invocation.h"

extern const struct feature profile_feature;
