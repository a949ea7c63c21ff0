#include "counting/plain_read.h"

#include "support/error.h"

/* Each metric but the runtime shows the quantity of its index, which rests on events alone. */
static bool has_plain_lines(const struct group *group)
{
    bool is_plain = group->is_event_list && group->metric_count == group->quantity_count + 1;
    for (size_t i = 0; is_plain && i < group->quantity_count; i++) {
        const struct derived *quantity = &group->quantities[i];
        is_plain = !quantity->gap.status && group_find_metric(group, quantity->name) == i;
        for (size_t j = 0; is_plain && j < quantity->formula.name_count; j++)
            is_plain = quantity->inputs[j] >= VARIABLE_COUNT;
    }
    for (size_t i = 0; is_plain && i < group->event_count; i++)
        is_plain = group->events[i].scale == 1 && !group->events[i].gap.status;
    return is_plain;
}

/* Gives whether each event has exactly one counter, in the set's first part. */
static bool find_words(const struct counter_set *set, size_t *words)
{
    size_t found = 0;
    for (const struct laid_batch *laid = set->layout->tasks.first; laid < set->layout->tasks.end;
         laid++) {
        const struct batch *batch = laid->batch;
        if (batch->gap.status || laid->is_top_down || batch_is_of_one_kind(batch) ||
            !(KINDS_PERF >> batch->kind & 1))
            return false;
        for (size_t i = 0; i < batch->counter_count; i++, found++) {
            size_t event = batch->counters[i].event;
            if (event == NO_INDEX || words[event])
                return false;
            words[event] = 1 + laid->word + READING_VALUES + i;
        }
    }
    return found == set->layout->plan->groups->event_count;
}

int plain_read_prepare(struct arena *arena, const struct counter_set *set, struct plain_read *plain)
{
    const struct layout *layout = set->layout;
    const struct group *group = layout->plan->groups;
    *plain = (struct plain_read){.group = group, .part = set->parts};
    if (set->part_count != 1 || layout->unit_count || !has_plain_lines(group) ||
        group->event_count + group->quantity_count > PLAIN_ROOM || set->word_count > PLAIN_ROOM)
        return 0;
    size_t *words = ARENA_NEW(arena, size_t, group->event_count);
    if (!words)
        return error_no_memory();
    if (find_words(set, words))
        plain->words = words;
    if (layout->tasks.end - layout->tasks.first == 1)
        plain->quick = counter_set_quick_read(set, 0);
    return 0;
}

static bool ran_plainly(const struct laid_batch *laid, const uint64_t *before,
                        const uint64_t *after)
{
    before += 1 + laid->word;
    after += 1 + laid->word;
    return !before[READING_SPOILT] && !after[READING_SPOILT] &&
           (laid->batch->kind == BATCH_SOFTWARE ||
            after[READING_WANTED] - before[READING_WANTED] ==
                after[READING_RUNNING] - before[READING_RUNNING]);
}

static bool work_out(const struct derived *quantity, const int64_t *events, int64_t *number)
{
    if (quantity_lone_event(quantity) != NO_INDEX) {
        *number = events[quantity_lone_event(quantity)];
        return true;
    }
    double inputs[FORMULA_MOST_NAMES];
    for (size_t i = 0; i < quantity->formula.name_count; i++)
        inputs[i] = (double)events[quantity->inputs[i] - VARIABLE_COUNT];
    double value = formula_evaluate(&quantity->formula, inputs);
    if (!(value >= 0 && value < (double)INT64_MAX))
        return false;
    *number = (int64_t)(value + 0.5);
    return true;
}

HOT bool plain_read_subtract(const struct plain_read *plain, const uint64_t *before,
                             const uint64_t *after, int64_t *numbers)
{
    const struct group *group = plain->group;
    const struct span *span = plain->part->span;
    for (const struct laid_batch *laid = span->first; laid < span->end; laid++)
        if (!ran_plainly(laid, before, after))
            return false;
    for (size_t i = 0; i < group->event_count; i++)
        numbers[i] = (int64_t)growth(before[plain->words[i]], after[plain->words[i]]);
    for (size_t i = 0; i < group->quantity_count; i++)
        if (!work_out(&group->quantities[i], numbers, &numbers[group->event_count + i]))
            return false;
    return !plain->part->gap;
}
