#include "thread_counts.h"

#include <limits.h>
#include <math.h>

#include "events/units.h"
#include "results/evaluate.h"
#include "support/text.h"
#include "timer.h"

int thread_counts_new(struct arena *arena, const struct group *group, int cpu,
                      struct thread_counts *counts)
{
    *counts = (struct thread_counts){.cpu = cpu,
                                     .events = ARENA_NEW(arena, double, group->event_count),
                                     .event_count = group->event_count};
    if (!counts->events)
        return error_no_memory();
    for (size_t i = 0; i < group->event_count; i++)
        counts->events[i] = NAN;
    return 0;
}

/* LIKWID's numbers have no status, so a partial one's caveat is printed, once for each cause. */
static double number_of(const struct cw_value *value)
{
    static struct told_causes told;
    if (value->status == CW_STATUS_PARTIAL && is_new_cause(&told, value->note))
        warn_user("%s is partial: %s", value->name, value->note);
    return value->number;
}

void thread_counts_fill(struct thread_counts *counts, const struct group *group,
                        const struct cw_table *table, int scope)
{
    const struct cw_scope *about = cw_table_scope(table, scope);
    counts->calls = about->calls > INT_MAX ? INT_MAX : (int)about->calls;
    counts->seconds = about->seconds;
    for (size_t i = 0; i < group->event_count; i++) {
        const struct cw_value *value = cw_table_find(table, group->events[i].name, scope);
        counts->events[i] = value ? number_of(value) : NAN;
    }
}

bool scope_is_unit(const struct cw_table *table, int scope)
{
    const struct cw_scope *about = cw_table_scope(table, scope);
    return about->cpu < 0 && !text_starts_with(about->name, "thread");
}

bool serves_cpu(const struct cw_machine *machine, const char *unit, int cpu)
{
    const struct machine_cpu *place = cpu < 0 ? NULL : machine_cpu(machine, (unsigned)cpu);
    return place && unit_serves(unit, place);
}

static void add_to_event(struct thread_counts *counts, size_t event, double amount)
{
    double *sum = &counts->events[event];
    *sum = isnan(*sum) ? amount : *sum + amount;
}

int threads_add_unit(struct thread_counts *threads, size_t count, const struct group *group,
                     const struct cw_table *table, int scope, bool is_ours)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    const char *unit = cw_table_scope(table, scope)->name;
    size_t owner = 0;
    while (owner < count && !serves_cpu(machine, unit, threads[owner].cpu))
        owner++;
    owner = owner < count ? owner : 0;
    for (size_t event = 0; event < group->event_count; event++) {
        const struct cw_value *value = cw_table_find(table, group->events[event].name, scope);
        for (size_t i = 0; value && !isnan(value->number) && i < count; i++) {
            if (i != owner && !serves_cpu(machine, unit, threads[i].cpu))
                continue;
            if (!group->events[event].is_gauge)
                add_to_event(&threads[i], event, i == owner && is_ours ? number_of(value) : 0);
            else if (serves_cpu(machine, unit, threads[i].cpu))
                threads[i].events[event] = number_of(value);
        }
    }
    return 0;
}

int threads_add_units(struct thread_counts *threads, size_t count, const struct group *group,
                      const struct cw_table *table)
{
    for (int scope = 0; cw_table_scope(table, scope); scope++)
        if (scope_is_unit(table, scope))
            TRY(threads_add_unit(threads, count, group, table, scope, true));
    return 0;
}

double thread_event(const struct thread_counts *counts, int event)
{
    return counts && (size_t)event < counts->event_count ? counts->events[event] : NAN;
}

static int evaluate(struct arena *arena, const struct thread_counts *counts,
                    const struct group *group, struct values *values)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    TRY(values_new(arena, group, values));
    struct count *exact = ARENA_NEW(arena, struct count, group->event_count);
    if (!exact)
        return error_no_memory();
    for (size_t i = 0; i < group->event_count; i++) {
        double count = round(thread_event(counts, (int)i) / group->events[i].scale);
        if (count >= 0 && count < 0x1p64)
            exact[i] = count_exact((uint64_t)count);
    }
    struct circumstances circumstances = {.seconds = counts->seconds,
                                          .nominal_hz = timer_nominal_hz(),
                                          .sockets = (unsigned)machine_domain_count(machine, 'S'),
                                          .nodes = (unsigned)machine->node_count};
    evaluate_counts(group, &circumstances, exact, values);
    return 0;
}

double thread_metric(const struct thread_counts *counts, const struct group *group, int metric)
{
    if (!counts || !group || (size_t)metric >= group->metric_count)
        return NAN;
    struct arena arena = {0};
    struct values values;
    double number =
        evaluate(&arena, counts, group, &values) < 0 ? NAN : values.metrics[metric].number;
    arena_release(&arena);
    return number;
}
