#include "columns.h"

#include <math.h>
#include <string.h>

#include "cli/message.h"
#include "events/units.h"
#include "labels.h"
#include "support/idset.h"

/* A list of events in LIKWID's own spelling, EVENT:COUNTER,... */
static bool is_event_string(const struct group *group)
{
    return group->is_event_list && group->event_count && group->events[0].alias;
}

/* LIKWID keys events by their counter, so one that has none gets a name by its number. */
static struct value_line name_event(struct arena *arena, const struct group *group, size_t index)
{
    struct event_label label = label_event(arena, &group->events[index]);
    if (!label.counter)
        label.counter =
            arena_printf(arena, group->events[index].shared ? "UNIT%zu" : "CTR%zu", index);
    return (struct value_line){allocated(label.event), .counter = allocated(label.counter)};
}

/* The line of that name, which is added if it is new: hosts may differ in their events. */
static struct value_line *line_for(struct arena *arena, struct value_lines *lines,
                                   struct value_line wanted, size_t column_count)
{
    for (struct value_line *line = lines->items; line < lines->items + lines->count; line++)
        if (strcmp(line->name, wanted.name) == 0 &&
            (!wanted.counter || strcmp(line->counter, wanted.counter) == 0))
            return line;
    struct value_line *line = allocated(ARENA_APPEND(arena, lines->items, lines->count));
    *line = wanted;
    line->cells = allocated(ARENA_NEW(arena, struct value, column_count));
    return line;
}

/* For each event and then each metric of the group, its line's cells; NULL if it is not shown. */
static struct value **cells_for(struct arena *arena, struct cpu_columns *table,
                                const struct group *group)
{
    struct value **cells =
        allocated(ARENA_NEW(arena, struct value *, group->event_count + group->metric_count));
    for (size_t i = 0; i < group->event_count; i++)
        if (group->events[i].alias || !is_event_string(group))
            cells[i] =
                line_for(arena, &table->events, name_event(arena, group, i), table->column_count)
                    ->cells;
    for (size_t i = 0; i < labelled_metric_count(group) && !is_event_string(group); i++) {
        struct value_line metric = {.name = label_metric(&group->metrics[i])};
        cells[group->event_count + i] =
            line_for(arena, &table->metrics, metric, table->column_count)->cells;
    }
    return cells;
}

struct cpu_columns columns_of_group(struct arena *arena, const struct group *group)
{
    struct cpu_columns table = {0};
    cells_for(arena, &table, group);
    return table;
}

/* The CPU whose column shows a row, or -1. A region's row without a CPU goes to the first. */
static int cpu_of_row(const struct run *run, const struct section *section, const struct row *row)
{
    if (row->kind == SCOPE_UNIT || row->kind == SCOPE_BOX ||
        (row->kind == SCOPE_WHOLE && !section->region && (run->cpus.count > 1 || !run->pinned)))
        return -1;
    return row->cpu >= 0 ? row->cpu : (int)run->cpus.cpus[0];
}

/* The chosen CPUs in order, in a region only those that ran it; then any other that did. */
static void add_columns(struct arena *arena, struct cpu_columns *table,
                        const struct rank_section *rank_section)
{
    const struct section *section = rank_section->section;
    struct idset chosen = {0}, seen = {0};
    or_die(idset_add_list(arena, &chosen, &rank_section->run->cpus));
    for (const struct row *row = section->rows; row < section->rows + section->row_count; row++)
        if (cpu_of_row(rank_section->run, section, row) >= 0)
            or_die(idset_add(arena, &seen, (unsigned)cpu_of_row(rank_section->run, section, row)));
    for (size_t i = 0; i < rank_section->run->cpus.count; i++)
        if (!section->region || idset_has(&seen, rank_section->run->cpus.cpus[i]))
            or_die(ARENA_PUSH(arena, table->columns, table->column_count,
                              (struct cpu_column){rank_section->run,
                                                  .cpu = (int)rank_section->run->cpus.cpus[i]}));
    IDSET_FOR_EACH (cpu, &seen)
        if (!idset_has(&chosen, (unsigned)cpu))
            or_die(ARENA_PUSH(arena, table->columns, table->column_count,
                              (struct cpu_column){rank_section->run, .cpu = cpu}));
}

struct shown_unit {
    const struct rank_section *rank_section;
    const struct row *row;
    struct idset cpus;
    size_t owner; /* the column that shows it */
};

struct shown_units {
    struct shown_unit *items;
    size_t count;
};

static void add_unit(struct arena *arena, struct shown_units *units,
                     const struct cpu_columns *table, const struct rank_section *rank_section,
                     const struct row *row)
{
    struct shown_unit unit = {rank_section, row, .owner = NO_INDEX};
    const struct machine_summary *machine = &rank_section->run->machine;
    for (size_t i = 0; i < units->count; i++)
        if (units->items[i].rank_section->host == rank_section->host &&
            units->items[i].rank_section != rank_section &&
            strcmp(units->items[i].row->scope, row->scope) == 0)
            return;
    for (size_t i = 0; i < machine->domain_count; i++)
        if (strcmp(machine->domains[i].name, row->scope) == 0)
            or_die(idset_add_text(arena, &unit.cpus, machine->domains[i].cpus));
    if (unit_core(row->scope) < machine->core_count)
        or_die(idset_add_text(arena, &unit.cpus, machine->cores[unit_core(row->scope)]));
    for (size_t i = 0; i < table->column_count; i++) {
        const struct cpu_column *column = &table->columns[i];
        if (strcmp(column->run->host, rank_section->run->host) == 0 &&
            idset_has(&unit.cpus, (unsigned)column->cpu)) {
            unit.owner = i;
            break;
        }
        if (unit.owner == NO_INDEX && column->run == rank_section->run)
            unit.owner = i;
    }
    or_die(ARENA_PUSH(arena, units->items, units->count, unit));
}

/* Some rows, added up. */
struct row_sum {
    struct count_sum *sums;
    double seconds;
};

static void row_sum_add(struct row_sum *sum, const struct group *group,
                        const struct rank_section *rank_section, const struct row *row)
{
    size_t known = rank_section->run->groups[rank_section->section->group].event_count;
    for (size_t i = 0; i < group->event_count && i < known; i++)
        if (group->events[i].shared == (row->kind == SCOPE_UNIT))
            count_sum_add(&sum->sums[i], &row->counts[i]);
    sum->seconds = fmax(sum->seconds, row->seconds);
}

static struct values row_sum_values(struct arena *arena, const struct row_sum *sum,
                                    const struct run *run, const struct group *group)
{
    struct count *counts = allocated(ARENA_NEW(arena, struct count, group->event_count));
    for (size_t i = 0; i < group->event_count; i++)
        counts[i] = count_sum_result(&sum->sums[i]);
    struct circumstances circumstances = circumstances_of(run, sum->seconds);
    struct values values;
    or_die(values_new(arena, group, &values));
    evaluate_counts(group, &circumstances, counts, &values);
    return values;
}

static void add_own_rows(struct row_sum *sum, struct cpu_column *column,
                         const struct rank_section *rank_section)
{
    const struct section *section = rank_section->section;
    double busy = 0;
    sum->seconds = 0;
    for (const struct row *row = section->rows; row < section->rows + section->row_count; row++) {
        if (cpu_of_row(rank_section->run, section, row) != column->cpu)
            continue;
        row_sum_add(sum, &rank_section->run->groups[section->group], rank_section, row);
        column->calls += row->calls;
        busy += row->seconds;
    }
    /* Threads that shared the CPU may have run side by side, or one after another. */
    column->seconds = sum->seconds =
        section->region ? fmax(sum->seconds, fmin(busy, section->seconds)) : section->seconds;
}

static bool stems_from_units(const struct group *group, const struct derived *metric)
{
    size_t shared = 0, own = 0;
    for (size_t i = 0; i < metric->formula.name_count; i++) {
        if (metric->inputs[i] < VARIABLE_COUNT)
            continue;
        const struct derived *quantity = &group->quantities[metric->inputs[i] - VARIABLE_COUNT];
        for (size_t j = 0; j < quantity->formula.name_count; j++)
            if (quantity->inputs[j] >= VARIABLE_COUNT)
                ++*(group->events[quantity->inputs[j] - VARIABLE_COUNT].shared ? &shared : &own);
    }
    return shared && !own;
}

/*
 * A value of shared units alone appears only in their owner's column, so that a row's sum is the
 * total. A metric that mixes them with a CPU's own events appears in the column of every CPU that
 * they serve.
 */
static void fill_column(struct cpu_columns *table, size_t index,
                        const struct rank_section *rank_section, const struct shown_units *units,
                        struct value **cells)
{
    struct arena scratch = {0};
    struct cpu_column *column = &table->columns[index];
    const struct group *group = &rank_section->run->groups[rank_section->section->group];
    struct row_sum owned = {0}, near = {0};
    owned.sums = allocated(ARENA_NEW(&scratch, struct count_sum, group->event_count));
    near.sums = allocated(ARENA_NEW(&scratch, struct count_sum, group->event_count));
    for (const struct shown_unit *unit = units->items; unit < units->items + units->count; unit++) {
        if (unit->owner == index)
            row_sum_add(&owned, group, unit->rank_section, unit->row);
        if (unit->owner == index || (unit->rank_section->host == rank_section->host &&
                                     idset_has(&unit->cpus, (unsigned)column->cpu)))
            row_sum_add(&near, group, unit->rank_section, unit->row);
    }
    struct values of_owned = row_sum_values(&scratch, &owned, rank_section->run, group);
    add_own_rows(&near, column, rank_section);
    struct values mixed = row_sum_values(&scratch, &near, rank_section->run, group);
    for (size_t i = 0; i < group->event_count; i++)
        if (cells[i])
            cells[i][index] = (group->events[i].shared ? of_owned : mixed).events[i];
    for (size_t i = 0; i < group->metric_count; i++)
        if (cells[group->event_count + i])
            cells[group->event_count + i][index] =
                (stems_from_units(group, &group->metrics[i]) ? of_owned : mixed).metrics[i];
    arena_release(&scratch);
}

struct cpu_columns columns_of_topic(struct arena *arena, const struct topic *topic)
{
    const struct rank_section *rank_sections = topic->rank_sections,
                              *end = rank_sections + topic->rank_section_count;
    struct cpu_columns table = {0};
    struct shown_units units = {0};
    for (const struct rank_section *rank_section = rank_sections; rank_section < end;
         rank_section++) {
        if (!rank_section->run->cpus.count)
            die("the result of rank %d names no CPUs", rank_section->run->rank);
        add_columns(arena, &table, rank_section);
    }
    for (const struct rank_section *rank_section = rank_sections; rank_section < end;
         rank_section++)
        for (size_t i = 0; i < rank_section->section->row_count; i++)
            if (rank_section->section->rows[i].kind == SCOPE_UNIT)
                add_unit(arena, &units, &table, rank_section, &rank_section->section->rows[i]);
    size_t column = 0;
    for (const struct rank_section *rank_section = rank_sections; rank_section < end;
         rank_section++) {
        struct value **cells =
            cells_for(arena, &table, &rank_section->run->groups[rank_section->section->group]);
        for (; column < table.column_count && table.columns[column].run == rank_section->run;
             column++)
            fill_column(&table, column, rank_section, &units, cells);
    }
    return table;
}
