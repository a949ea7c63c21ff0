#include "analysis/repeats.h"

#include <stdlib.h>
#include <sys/param.h>

unsigned result_repeat_count(const struct cw_result *result)
{
    unsigned count = 1;
    for (size_t i = 0; i < result->run_count; i++)
        count = MAX(count, result->runs[i]->repeat + 1);
    return count;
}

unsigned result_step_count(const struct cw_result *result)
{
    unsigned count = 0;
    for (size_t i = 0; i < result->run_count; i++)
        count = MAX(count, result->runs[i]->step);
    return count;
}

unsigned result_variant_count(const struct cw_result *result)
{
    unsigned count = 0;
    for (size_t i = 0; i < result->run_count; i++)
        count = MAX(count, result->runs[i]->variant);
    return count;
}

static int by_variant(const struct run *a, const struct run *b)
{
    return a->variant != b->variant ? ORDER_OF(a->variant, b->variant) : ORDER_OF(a->step, b->step);
}

static int by_repeat(const struct run *a, const struct run *b)
{
    return by_variant(a, b) ? by_variant(a, b) : ORDER_OF(a->repeat, b->repeat);
}

static int by_repeat_and_rank(const void *first, const void *second)
{
    const struct run *a = *(const struct run *const *)first,
                     *b = *(const struct run *const *)second;
    return by_repeat(a, b) ? by_repeat(a, b) : ORDER_OF(a->rank, b->rank);
}

/* Runs outside a job are repeats of their own, whatever their numbers. */
static int by_start(const struct run *a, const struct run *b)
{
    return a->rank < 0 || a->rank_count == 1 ? 1 : by_repeat(a, b);
}

static int split(struct arena *arena, const struct cw_result *result,
                 int (*differ)(const struct run *, const struct run *), struct result_list *list)
{
    *list = (struct result_list){0};
    struct run **runs = arena_copy(arena, result->runs, result->run_count, sizeof *runs);
    if (!runs)
        return error_no_memory();
    qsort(runs, result->run_count, sizeof *runs, by_repeat_and_rank);
    for (size_t i = 0; i < result->run_count; i++) {
        if (!i || differ(runs[i - 1], runs[i]))
            TRY(ARENA_PUSH(arena, list->items, list->count,
                           (struct cw_result){.runs = &runs[i], .is_job = result->is_job}));
        list->items[list->count - 1].run_count++;
    }
    return 0;
}

int result_split_variants(struct arena *arena, const struct cw_result *result,
                          struct result_list *variants)
{
    return split(arena, result, by_variant, variants);
}

int result_split_repeats(struct arena *arena, const struct cw_result *result,
                         struct result_list *repeats)
{
    return split(arena, result, by_start, repeats);
}
