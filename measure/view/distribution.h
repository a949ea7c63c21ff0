/* Many ranks in a few lines. */
#pragma once

#include <stdio.h>

#include "analysis/merge.h"

/* For each line of a sheet by rank: total, quartiles, imbalance and who has the most. */
void print_distribution(FILE *stream, struct arena *arena, const struct sheet *by_rank);

/* The ranks and hosts that took longest, by name. */
void print_slowest(FILE *stream, struct arena *arena, const struct job *job,
                   const struct topic *topic);
