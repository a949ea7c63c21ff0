#include "results/sheet.h"

#include <math.h>
#include <string.h>

#include "events/generic.h"
#include "support/error.h"
#include "support/status.h"
#include "support/text.h"

const char *statistic_name(enum statistic statistic)
{
    static const char *const names[STAT_COUNT] = {"total", "min", "max", "mean"};
    return names[statistic];
}

const char *line_kind_name(enum line_kind kind)
{
    return kind == LINE_EVENT ? "event" : "metric";
}

const struct sheet_line *sheet_find_line(const struct sheet *sheet, const char *name)
{
    for (size_t i = 0; i < sheet->line_count; i++)
        if (strcmp(sheet->lines[i].name, name) == 0)
            return &sheet->lines[i];
    return NULL;
}

static const char *unit_in_name(struct arena *arena, const char *name)
{
    const char *bracket = strrchr(name, '[');
    return bracket && text_ends_with(name, "]")
               ? arena_strndup(arena, bracket + 1, strlen(bracket) - 2)
               : NULL;
}

size_t name_length_without_unit(const char *name)
{
    const char *bracket = strrchr(name, '[');
    size_t length = bracket && text_ends_with(name, "]") ? (size_t)(bracket - name) : strlen(name);
    return length && name[length - 1] == ' ' ? length - 1 : length;
}

static int gather_caveats(struct arena *arena, const struct group *group,
                          const struct derived *metric, const char **caveats)
{
    TRY(note_join(arena, caveats, metric->note));
    for (size_t i = 0; i < metric->formula.name_count; i++) {
        if (metric->inputs[i] < VARIABLE_COUNT)
            continue;
        const struct derived *quantity = &group->quantities[metric->inputs[i] - VARIABLE_COUNT];
        TRY(note_join(arena, caveats, quantity->note));
        for (size_t j = 0; j < quantity->formula.name_count; j++)
            if (quantity->inputs[j] >= VARIABLE_COUNT)
                TRY(note_join(arena, caveats,
                              group->events[quantity->inputs[j] - VARIABLE_COUNT].note));
    }
    return 0;
}

/* The index of a formula's only input, or NO_INDEX. */
static size_t sole_input(const struct derived *derived)
{
    return derived->formula.name_count == 1 && derived->inputs[0] >= VARIABLE_COUNT
               ? derived->inputs[0] - VARIABLE_COUNT
               : NO_INDEX;
}

static void mark_restated(const struct group *group, const struct derived *metric,
                          struct sheet_line *event_lines)
{
    size_t quantity = sole_input(metric);
    size_t event = quantity == NO_INDEX ? NO_INDEX : sole_input(&group->quantities[quantity]);
    const struct generic_event *generic =
        event == NO_INDEX ? NULL : generic_event_named(group->events[event].name);
    if (generic && generic_event_needs_no_pmu(generic) &&
        !strpbrk(metric->formula.text + strspn(metric->formula.text, "0123456789.e-* "),
                 "+*/%^<>("))
        event_lines[event].is_restated = true;
}

/* Whether the metric is that quantity a second, in multiples of the unit. */
static bool is_rate_of(const struct group *group, const struct derived *metric, const char *name,
                       double unit)
{
    size_t quantity = group_find_quantity(group, name);
    if (quantity == NO_INDEX || metric->formula.name_count != 2)
        return false;
    double inputs[2];
    for (size_t i = 0; i < LENGTH(inputs); i++)
        inputs[i] = metric->inputs[i] == VARIABLE_COUNT + quantity ? 6 * unit
                    : metric->inputs[i] == VARIABLE_TIME           ? 2
                                                                   : NAN;
    return fabs(formula_evaluate(&metric->formula, inputs) - 3) < 1e-9;
}

static enum line_role role_of(const struct group *group, const struct derived *metric)
{
    if (metric_is_runtime(metric))
        return ROLE_RUNTIME;
    if (is_rate_of(group, metric, "cpu_seconds", 1))
        return ROLE_CPUS_USED;
    if (is_rate_of(group, metric, "declared_bytes", 1e6))
        return ROLE_DECLARED_BANDWIDTH;
    return metric->is_memory_bandwidth || is_rate_of(group, metric, "dram_bytes", 1e6)
               ? ROLE_MEMORY_BANDWIDTH
               : ROLE_NONE;
}

int sheet_new(struct arena *arena, const struct group *group, bool with_calls, size_t column_count,
              struct sheet *sheet)
{
    size_t line_count = with_calls + group->event_count + group->metric_count;
    *sheet = (struct sheet){.columns = ARENA_NEW(arena, struct sheet_column, column_count),
                            .column_count = column_count,
                            .lines = ARENA_NEW(arena, struct sheet_line, line_count),
                            .line_count = line_count};
    struct value *cells = ARENA_NEW(arena, struct value, line_count * column_count);
    if (!sheet->columns || !sheet->lines || !cells)
        return error_no_memory();
    struct sheet_line *line = sheet->lines;
    if (with_calls)
        *line++ = (struct sheet_line){.kind = LINE_METRIC, .name = "Calls"};
    for (size_t i = 0; i < group->event_count; i++) {
        const struct event *event = &group->events[i];
        *line++ = (struct sheet_line){.kind = LINE_EVENT,
                                      .name = event->name,
                                      .unit = event->unit,
                                      .caveats = event->note,
                                      .is_helper = event->is_helper};
    }
    for (size_t i = 0; i < group->metric_count; i++, line++) {
        const struct derived *metric = &group->metrics[i];
        *line = (struct sheet_line){.kind = LINE_METRIC,
                                    .role = role_of(group, metric),
                                    .name = metric->name,
                                    .unit = unit_in_name(arena, metric->name),
                                    .share = metric->share};
        TRY(gather_caveats(arena, group, metric, &line->caveats));
        mark_restated(group, metric, sheet->lines + with_calls);
    }
    for (size_t i = 0; i < line_count; i++)
        sheet->lines[i].cells = cells + i * column_count;
    return 0;
}

static void set_cell(struct sheet_line *line, size_t column, struct value value)
{
    /* A partial value keeps its cause. */
    if (status_has_number(value.status) && value.status != CW_STATUS_PARTIAL && line->caveats)
        value.note = line->caveats;
    *(column == NO_INDEX ? &line->statistics[STAT_TOTAL] : &line->cells[column]) = value;
}

void sheet_set(struct sheet *sheet, size_t column, const struct group *group,
               const struct values *values, uint64_t calls)
{
    struct sheet_line *line = sheet->lines;
    if (sheet->line_count > group->event_count + group->metric_count) {
        bool of_unit = column != NO_INDEX && (sheet->columns[column].kind == SCOPE_UNIT ||
                                              sheet->columns[column].kind == SCOPE_BOX);
        struct count count = of_unit ? (struct count){0} : count_exact(calls);
        set_cell(line++, column, evaluate_event(&(struct event){.scale = 1}, &count));
    }
    for (size_t i = 0; i < group->event_count; i++)
        set_cell(line++, column, values->events[i]);
    for (size_t i = 0; i < group->metric_count; i++)
        set_cell(line++, column, values->metrics[i]);
}

static bool is_less(const struct value *a, const struct value *b)
{
    return a->is_count && b->is_count ? a->count < b->count : a->number < b->number;
}

void cell_tally_add(struct cell_tally *tally, const struct value *cell)
{
    if (cell->status == CW_STATUS_NONE)
        return;
    /* An idle CPU has no CPI to compare, whereas an uncounted one may hold the extreme. */
    if (cell->status == CW_STATUS_UNDEFINED) {
        tally->undefined = *cell;
        return;
    }
    if (!tally->count)
        tally->quality = (struct value){.status = CW_STATUS_MEASURED, .coverage = 1};
    value_absorb_quality(&tally->quality, cell);
    if (!tally->count || is_less(cell, &tally->lowest))
        tally->lowest = *cell;
    if (!tally->count || is_less(&tally->highest, cell))
        tally->highest = *cell;
    tally->sum += cell->number;
    tally->count++;
}

void cell_tally_finish(const struct cell_tally *tally, struct sheet_line *line)
{
    struct value *statistics = line->statistics;
    statistics[STAT_MIN] = statistics[STAT_MAX] = statistics[STAT_MEAN] =
        tally->count              ? tally->quality
        : tally->undefined.status ? tally->undefined
                                  : (struct value){.number = NAN};
    if (status_has_number(tally->quality.status)) {
        statistics[STAT_MIN] = tally->lowest;
        statistics[STAT_MAX] = tally->highest;
        statistics[STAT_MEAN].number = tally->sum / tally->count;
        statistics[STAT_MEAN].margin /= tally->count;
    }
}

void sheet_line_summarise(const struct sheet *sheet, struct sheet_line *line)
{
    struct cell_tally tally = {0};
    for (size_t i = 0; i < sheet->column_count; i++)
        if (sheet->columns[i].kind != SCOPE_BOX && !sheet->columns[i].is_detail)
            cell_tally_add(&tally, &line->cells[i]);
    cell_tally_finish(&tally, line);
}

int sheet_of_section(struct arena *arena, const struct run *run, const struct section *section,
                     struct sheet *sheet)
{
    const struct group *group = &run->groups[section->group];
    size_t column_count = 0;
    for (size_t i = 0; i < section->row_count; i++)
        column_count += section->rows[i].kind != SCOPE_WHOLE;
    TRY(sheet_new(arena, group, section->region && !section->sampled, column_count, sheet));

    struct values values;
    TRY(evaluate_total(arena, run, section, &values));
    sheet_set(sheet, NO_INDEX, group, &values, section_calls(section));
    for (size_t i = 0, column = 0; i < section->row_count; i++) {
        const struct row *row = &section->rows[i];
        if (row->kind == SCOPE_WHOLE)
            continue;
        sheet->columns[column] =
            (struct sheet_column){row->scope, row->kind, row->cpu, row->is_detail};
        evaluate_row(run, section, row, &values);
        sheet_set(sheet, column++, group, &values, row->calls);
    }
    for (size_t i = 0; i < sheet->line_count; i++)
        sheet_line_summarise(sheet, &sheet->lines[i]);
    return 0;
}
