#include "events/plan.h"

#include <stdlib.h>

void plan_free(struct plan *plan)
{
    if (plan)
        arena_release(&plan->arena);
    free(plan);
}

struct gap quantity_gap(const struct group *group, const struct derived *quantity)
{
    struct gap gap = quantity->gap;
    for (size_t i = 0; i < quantity->formula.name_count; i++) {
        size_t input = quantity->inputs[i];
        if (input >= VARIABLE_COUNT &&
            group->events[input - VARIABLE_COUNT].gap.status > gap.status)
            gap = group->events[input - VARIABLE_COUNT].gap;
    }
    return gap;
}

struct gap metric_gap(const struct group *group, const struct derived *metric)
{
    struct gap gap = metric->gap;
    for (size_t i = 0; i < metric->formula.name_count; i++) {
        if (metric->inputs[i] < VARIABLE_COUNT)
            continue;
        struct gap input =
            quantity_gap(group, &group->quantities[metric->inputs[i] - VARIABLE_COUNT]);
        if (input.status > gap.status)
            gap = input;
    }
    return gap;
}
