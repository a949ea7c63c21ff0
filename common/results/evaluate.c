#include "results/evaluate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "support/error.h"
#include "support/status.h"

static struct value missing(enum cw_status status, const char *reason, const char *remedy)
{
    return (struct value){.status = status, .number = NAN, .note = reason, .remedy = remedy};
}

static struct value known(double number)
{
    return (struct value){.status = CW_STATUS_MEASURED, .number = number, .coverage = 1};
}

int values_new(struct arena *arena, const struct group *group, struct values *values)
{
    *values = (struct values){ARENA_NEW(arena, struct value, group->event_count),
                              ARENA_NEW(arena, struct value, group->quantity_count),
                              ARENA_NEW(arena, struct value, group->metric_count)};
    return values->events && values->quantities && values->metrics ? 0 : error_no_memory();
}

struct circumstances circumstances_of(const struct run *run, double seconds)
{
    return (struct circumstances){.seconds = seconds,
                                  .nominal_hz = run->nominal_hz,
                                  .sockets = run->machine.sockets,
                                  .nodes = run->machine.nodes,
                                  .is_one_rank = run->rank >= 0 && run->rank_count != 1};
}

static double wide_number(unsigned carries, uint64_t rest)
{
    return carries * 0x1p64 + (double)rest;
}

bool value_exact_text(const struct value *value, char text[EXACT_TEXT_SIZE])
{
    static const uint64_t split = 1000000000000000000;
    if (value->is_count)
        return snprintf(text, EXACT_TEXT_SIZE, "%" PRIu64, value->count) > 0;
    /* What is worked out from such a sum, or scaled, starts as a copy of it. */
    if (!value->carries || value->number != wide_number(value->carries, value->count))
        return false;
    unsigned __int128 whole = (unsigned __int128)value->carries << 64 | value->count;
    return snprintf(text, EXACT_TEXT_SIZE, "%" PRIu64 "%018" PRIu64, (uint64_t)(whole / split),
                    (uint64_t)(whole % split)) > 0;
}

double value_error(const struct value *value)
{
    if (!value->margin)
        return value->error;
    return value->number ? value->margin / fabs(value->number) : 0;
}

struct value evaluate_event(const struct event *event, const struct count *count)
{
    const struct gap *gap = count->gap ? count->gap : &event->gap;
    bool is_partial = count->status == CW_STATUS_PARTIAL;
    if (status_has_number(count->status))
        return (struct value){.status = count->status,
                              .is_count = event->scale == 1 && !count->carries,
                              .carries = count->carries,
                              .count = count->value,
                              .number = wide_number(count->carries, count->value) * event->scale,
                              .coverage = count_coverage(count),
                              .error =
                                  count->error && (count->value || count->carries)
                                      ? count->error / wide_number(count->carries, count->value)
                                      : 0,
                              .margin = count->wanted_ns ? 0 : count->error * event->scale,
                              .note = is_partial ? gap->reason : event->note,
                              .remedy = is_partial ? gap->remedy : NULL,
                              .sensors = count->sensors};
    if (count->status == CW_STATUS_NONE)
        return missing(CW_STATUS_NONE, NULL, NULL);
    /* Results of release 1.0 may hold no cause for this. */
    if (count->status == CW_STATUS_NOT_COUNTED && gap->status != count->status)
        return missing(count->status, "its turn on the counters never came",
                       "Run for longer, or count fewer events at once.");
    return missing(count->status, gap->reason, gap->remedy);
}

static struct value evaluate_variable(enum variable variable, const struct circumstances *given)
{
    switch (variable) {
    case VARIABLE_TIME:
        return (struct value){given->time_error ? CW_STATUS_SAMPLED : CW_STATUS_MEASURED,
                              .number = given->seconds, .coverage = 1, .margin = given->time_error};
    case VARIABLE_NOMINAL_HZ:
    case VARIABLE_INVERSE_CLOCK:
        if (given->nominal_hz <= 0)
            return missing(CW_STATUS_UNSUPPORTED, "this CPU does not tell its nominal clock", NULL);
        return known(variable == VARIABLE_NOMINAL_HZ ? given->nominal_hz : 1 / given->nominal_hz);
    case VARIABLE_SOCKETS:
        return known(given->sockets);
    case VARIABLE_NODES:
        return known(given->nodes);
    default:
        return known(variable == VARIABLE_TRUE);
    }
}

void value_absorb_quality(struct value *value, const struct value *input)
{
    if (status_is_missing(input->status) && status_is_worse(input->status, value->status)) {
        *value = *input;
    } else if (status_has_number(value->status) && status_has_number(input->status)) {
        bool brings_cause = input->status == CW_STATUS_PARTIAL && value->status != input->status;
        if (brings_cause || !value->note) {
            value->note = input->note;
            value->remedy = input->remedy;
        }
        value->status = status_worst(value->status, input->status);
        value->error = input->error ? hypot(value->error, input->error) : value->error;
        value->margin = input->margin ? hypot(value->margin, input->margin) : value->margin;
        value->coverage = fmin(value->coverage, input->coverage);
    }
}

static struct value evaluate_units(const struct derived *derived, const struct value *inputs)
{
    for (size_t i = 0; i < derived->formula.name_count; i++) {
        size_t slot = derived->inputs[i];
        /* A missing event has the better reason to give. */
        if (slot >= VARIABLE_COUNT && (inputs[slot - VARIABLE_COUNT].units ||
                                       status_is_missing(inputs[slot - VARIABLE_COUNT].status)))
            return known(inputs[slot - VARIABLE_COUNT].units);
    }
    return missing(CW_STATUS_NONE, NULL, NULL);
}

/* How far the formula's value moves when each input in turn goes to the ends of its margin. */
static double formula_margin(const struct formula *formula, double *numbers, const double *margins)
{
    double middle = formula_evaluate(formula, numbers), margin = 0;
    for (size_t i = 0; i < formula->name_count; i++) {
        double number = numbers[i];
        numbers[i] = number + margins[i];
        double above = fabs(formula_evaluate(formula, numbers) - middle);
        numbers[i] = number - margins[i];
        double below = fabs(formula_evaluate(formula, numbers) - middle);
        numbers[i] = number;
        margin = isfinite(above + below) ? hypot(margin, fmax(above, below)) : INFINITY;
    }
    return margin;
}

static struct value evaluate_derived(const struct derived *derived, const struct value *inputs,
                                     const struct circumstances *circumstances, bool is_metric)
{
    double numbers[FORMULA_MOST_NAMES], margins[FORMULA_MOST_NAMES];
    size_t estimates = 0;
    struct value value = known(NAN);
    value.note = derived->note;
    bool has_inputs = false;
    for (size_t i = 0; i < derived->formula.name_count; i++) {
        size_t slot = derived->inputs[i];
        struct value input = slot >= VARIABLE_COUNT ? inputs[slot - VARIABLE_COUNT]
                             : slot == VARIABLE_UNITS
                                 ? evaluate_units(derived, inputs)
                                 : evaluate_variable((enum variable)slot, circumstances);
        if (input.status == CW_STATUS_NONE)
            return input;
        value_absorb_quality(&value, &input);
        /* What stems from means alone is a mean too. */
        if (slot >= VARIABLE_COUNT && (!has_inputs || input.sensors < value.sensors))
            value.sensors = input.sensors;
        has_inputs |= slot >= VARIABLE_COUNT;
        numbers[i] = input.number;
        margins[i] = input.margin;
        estimates += input.margin > 0;
    }
    if (circumstances->units_only && !has_inputs)
        return missing(CW_STATUS_NONE, NULL, NULL);
    if (!derived->formula.text)
        return missing(derived->gap.status, derived->gap.reason, derived->gap.remedy);
    if (!status_has_number(value.status))
        return value;
    value.number = formula_evaluate(&derived->formula, numbers);
    if (estimates) {
        value.margin = formula_margin(&derived->formula, numbers, margins);
        bool is_vague = value.margin > WIDEST_RATIO_ERROR * fabs(value.number);
        if (isinf(value.margin) || (is_metric && estimates > 1 && is_vague))
            return missing(CW_STATUS_UNDEFINED, "there are too few samples for a ratio", NULL);
    }
    return isnan(value.number) ? missing(CW_STATUS_UNDEFINED, "its formula divides by zero", NULL)
                               : value;
}

static bool compares_ranks(const struct group *group, const struct derived *metric)
{
    for (size_t i = 0; i < metric->formula.name_count; i++)
        if (metric->inputs[i] >= VARIABLE_COUNT &&
            group->quantities[metric->inputs[i] - VARIABLE_COUNT].is_largest)
            return true;
    return false;
}

void evaluate_metrics(const struct group *group, const struct circumstances *circumstances,
                      struct values *values)
{
    for (size_t i = 0; i < group->metric_count; i++)
        values->metrics[i] =
            circumstances->is_one_rank && compares_ranks(group, &group->metrics[i])
                ? missing(CW_STATUS_NONE, NULL, NULL)
                : evaluate_derived(&group->metrics[i], values->quantities, circumstances, true);
}

static void evaluate_from_events(const struct group *group,
                                 const struct circumstances *circumstances, struct values *values)
{
    for (size_t i = 0; i < group->quantity_count; i++)
        values->quantities[i] =
            evaluate_derived(&group->quantities[i], values->events, circumstances, false);
    evaluate_metrics(group, circumstances, values);
}

void evaluate_counts(const struct group *group, const struct circumstances *circumstances,
                     const struct count *counts, struct values *values)
{
    for (size_t i = 0; i < group->event_count; i++) {
        values->events[i] = evaluate_event(&group->events[i], &counts[i]);
        values->events[i].units = circumstances->units;
    }
    evaluate_from_events(group, circumstances, values);
}

void evaluate_row(const struct run *run, const struct section *section, const struct row *row,
                  struct values *values)
{
    struct circumstances circumstances = circumstances_of(run, row->seconds);
    circumstances.time_error = row->time_error;
    circumstances.units_only = row->kind == SCOPE_UNIT || row->kind == SCOPE_BOX;
    circumstances.units = row->kind == SCOPE_UNIT;
    evaluate_counts(&run->groups[section->group], &circumstances, row->counts, values);
}

struct count section_total(const struct section *section, size_t event)
{
    struct count_sum sum = {0};
    for (size_t i = 0; i < section->row_count; i++)
        if (section->rows[i].kind != SCOPE_BOX && !section->rows[i].is_detail)
            count_sum_add(&sum, &section->rows[i].counts[event]);
    return count_sum_result(&sum);
}

uint64_t section_calls(const struct section *section)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < section->row_count; i++)
        if (section->rows[i].kind != SCOPE_UNIT && section->rows[i].kind != SCOPE_BOX)
            calls += section->rows[i].calls;
    return calls;
}

int evaluate_total(struct arena *arena, const struct run *run, const struct section *section,
                   struct values *values)
{
    const struct group *group = &run->groups[section->group];
    TRY(values_new(arena, group, values));
    for (size_t i = 0; i < group->event_count; i++) {
        struct count total = section_total(section, i);
        if (total.status == CW_STATUS_NONE && status_is_missing(group->events[i].gap.status))
            total.status = group->events[i].gap.status;
        values->events[i] = evaluate_event(&group->events[i], &total);
        for (size_t j = 0; j < section->row_count; j++)
            values->events[i].units += section->rows[j].kind == SCOPE_UNIT &&
                                       section->rows[j].counts[i].status != CW_STATUS_NONE;
    }
    struct circumstances circumstances = circumstances_of(run, section->seconds);
    circumstances.time_error = section->time_error;
    evaluate_from_events(group, &circumstances, values);
    return 0;
}

int evaluate_prospects(struct arena *arena, const struct group *group, struct values *values)
{
    TRY(values_new(arena, group, values));
    for (size_t i = 0; i < group->event_count; i++) {
        const struct gap *gap = &group->events[i].gap;
        values->events[i] = gap->status ? missing(gap->status, gap->reason, gap->remedy) : known(1);
        values->events[i].units = 1;
    }
    const struct circumstances any = {.seconds = 1, .nominal_hz = 1, .sockets = 1, .nodes = 1};
    evaluate_from_events(group, &any, values);
    return 0;
}
