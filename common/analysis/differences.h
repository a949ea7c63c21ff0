/* What else, besides their values, sets the sides of a comparison apart. */
#pragma once

#include "analysis/comparison.h"

int comparison_warn(struct arena *arena, struct comparison *comparison, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Sets the sides' failures, and warns of them and of another machine, placement or command. */
int comparison_find_differences(struct arena *arena, struct comparison *comparison);
