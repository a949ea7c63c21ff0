/* Outliers and drift among the repeats of one value. */
#pragma once

#include "analysis/series.h"

/* Adds a notice for each. `side` is the letter of the side that the runs are of, or NULL. */
int series_find_irregularities(struct arena *arena, const struct series *series, const char *side,
                               struct notices *notices);
/* The same for the runtime of the whole run. */
int lineup_find_irregularities(struct arena *arena, const struct lineup *lineup,
                               struct notices *notices);
