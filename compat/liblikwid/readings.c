#include "readings.h"

#include <limits.h>
#include <math.h>

#include "results/evaluate.h"
#include "support/text.h"
#include "timer.h"

int reading_new(struct arena *arena, const struct group *group, int cpu, struct reading *reading)
{
    *reading = (struct reading){.cpu = cpu,
                                .events = ARENA_NEW(arena, double, group->event_count),
                                .event_count = group->event_count};
    if (!reading->events)
        return error_no_memory();
    for (size_t i = 0; i < group->event_count; i++)
        reading->events[i] = NAN;
    return 0;
}

void reading_fill(struct reading *reading, const struct group *group, const struct cw_table *table,
                  int scope)
{
    const struct cw_scope *about = cw_table_scope(table, scope);
    reading->calls = about->calls > INT_MAX ? INT_MAX : (int)about->calls;
    reading->seconds = about->seconds;
    for (size_t i = 0; i < group->event_count; i++) {
        const struct cw_value *value = cw_table_find(table, group->events[i].name, scope);
        reading->events[i] = value ? value->number : NAN;
    }
}

bool scope_is_unit(const struct cw_table *table, int scope)
{
    const struct cw_scope *about = cw_table_scope(table, scope);
    return about->cpu < 0 && !text_starts_with(about->name, "thread");
}

bool unit_serves(const struct cw_machine *machine, const char *unit, int cpu)
{
    const struct machine_cpu *place = cpu < 0 ? NULL : machine_cpu(machine, (unsigned)cpu);
    uint64_t number;
    return place &&
           (!text_to_u64(unit + 1, &number) || number == cpu_domain_number(place, unit[0]));
}

static void add_to_event(struct reading *reading, size_t event, double amount)
{
    double *sum = &reading->events[event];
    *sum = isnan(*sum) ? amount : *sum + amount;
}

int readings_add_unit(struct reading *readings, size_t count, const struct group *group,
                      const struct cw_table *table, int scope, bool is_ours)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    const char *unit = cw_table_scope(table, scope)->name;
    size_t owner = 0;
    while (owner < count && !unit_serves(machine, unit, readings[owner].cpu))
        owner++;
    owner = owner < count ? owner : 0;
    for (size_t event = 0; event < group->event_count; event++) {
        const struct cw_value *value = cw_table_find(table, group->events[event].name, scope);
        for (size_t i = 0; value && !isnan(value->number) && i < count; i++)
            if (i == owner || unit_serves(machine, unit, readings[i].cpu))
                add_to_event(&readings[i], event, i == owner && is_ours ? value->number : 0);
    }
    return 0;
}

int readings_add_units(struct reading *readings, size_t count, const struct group *group,
                       const struct cw_table *table)
{
    for (int scope = 0; cw_table_scope(table, scope); scope++)
        if (scope_is_unit(table, scope))
            TRY(readings_add_unit(readings, count, group, table, scope, true));
    return 0;
}

double reading_event(const struct reading *reading, int event)
{
    return reading && (size_t)event < reading->event_count ? reading->events[event] : NAN;
}

static int evaluate(struct arena *arena, const struct reading *reading, const struct group *group,
                    struct values *values)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    TRY(values_new(arena, group, values));
    struct count *counts = ARENA_NEW(arena, struct count, group->event_count);
    if (!counts)
        return error_no_memory();
    for (size_t i = 0; i < group->event_count; i++) {
        double count = round(reading_event(reading, (int)i) / group->events[i].scale);
        if (count >= 0 && count < 0x1p64)
            counts[i] = count_exact((uint64_t)count);
    }
    struct circumstances circumstances = {.seconds = reading->seconds,
                                          .nominal_hz = timer_nominal_hz(),
                                          .sockets = (unsigned)machine_domain_count(machine, 'S'),
                                          .nodes = (unsigned)machine->node_count};
    evaluate_counts(group, &circumstances, counts, values);
    return 0;
}

double reading_metric(const struct reading *reading, const struct group *group, int metric)
{
    if (!reading || !group || (size_t)metric >= group->metric_count)
        return NAN;
    struct arena arena = {0};
    struct values values;
    double number =
        evaluate(&arena, reading, group, &values) < 0 ? NAN : values.metrics[metric].number;
    arena_release(&arena);
    return number;
}
