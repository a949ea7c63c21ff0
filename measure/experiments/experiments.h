/* What is made of several runs: --report, --compare, --fail-if, -r, --versus and --scaling. */
#pragma once

#include "experiments/rule.h"
#include "invocation.h"

extern const struct feature experiments_feature;

/* Each gives the exit status. */
int report_stored(const struct output *output, char *const *paths, size_t count,
                  const struct rules *rules);
int compare_stored(const struct output *output, char *const *paths, size_t count,
                   const struct rules *rules);
