/*
 * Takes an experiment's result apart. A variant is one of its sides, and a repeat is one start of
 * a variant: a run, or all the ranks of a job.
 */
#pragma once

#include "results/result.h"

/* Each item borrows some of the runs of a result, and is never freed. */
struct result_list {
    struct cw_result *items;
    size_t count;
};

/* These give 1, 0 and 0 for a plain run. Each is the highest number that a run has. */
unsigned result_repeat_count(const struct cw_result *result);
unsigned result_step_count(const struct cw_result *result);
unsigned result_variant_count(const struct cw_result *result);

/* By variant, and then by step. A result without either is its own only item. */
int result_split_variants(struct arena *arena, const struct cw_result *result,
                          struct result_list *variants);
/* In the same order, and then by repeat. result_is_job() tells which of them are jobs. */
int result_split_repeats(struct arena *arena, const struct cw_result *result,
                         struct result_list *repeats);
