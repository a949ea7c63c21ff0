/* --roofline: measures the ceilings of the chosen CPUs, alone or before a run. */
#pragma once

#include "invocation.h"

extern const struct feature roofline_feature;

/* Measures the ceilings for a run that has ended without them. */
int roofline_add_ceilings(struct progress *progress);
