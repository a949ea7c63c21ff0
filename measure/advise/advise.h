/* --advise: one run with all that advice needs. analysis/advice.h works it out from the result. */
#pragma once

#include "invocation.h"

extern const struct feature advise_feature;
