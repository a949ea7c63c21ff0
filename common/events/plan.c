#include "events/plan.h"

#include <stdlib.h>

#include "events/sensor.h"

void plan_free(const struct plan *plan)
{
    struct plan *owned = (struct plan *)plan;
    if (owned)
        arena_release(&owned->arena);
    free(owned);
}

int plan_add_batch(struct plan *plan, const struct batch *batch)
{
    return ARENA_PUSH(&plan->arena, plan->batches, plan->batch_count, *batch);
}

int plan_add_sensor(struct plan *plan, size_t group, size_t event, const char *unit,
                    const struct sensor *sensor)
{
    struct arena *arena = &plan->arena;
    struct sensor *copy = arena_copy(arena, sensor, 1, sizeof *sensor);
    struct batch batch = {group, BATCH_SENSOR, "sensor",
                          .unit = unit ? arena_strdup(arena, unit) : NULL, .sensor = copy};
    if (!copy || !(copy->place = arena_strdup(arena, copy->place)) || (unit && !batch.unit))
        return error_no_memory();
    TRY(ARENA_PUSH(arena, batch.counters, batch.counter_count,
                   {event, SENSOR_TYPE, sensor->id, .user = true, .kernel = true,
                    .is_gauge = sensor->form == FORM_PEAK}));
    return plan_add_batch(plan, &batch);
}

const struct batch *plan_batch_of(const struct plan *plan, size_t group, size_t event)
{
    for (size_t i = 0; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        for (size_t j = 0; batch->group == group && j < batch->counter_count; j++)
            if (batch->counters[j].event == event)
                return batch;
    }
    return NULL;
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
