#include "counting/layout.h"

#include <linux/perf_event.h>
#include <string.h>

#include "sources/perf.h"
#include "support/error.h"

struct layout_builder {
    const struct plan *plan;
    bool *is_laid; /* for each batch of the plan */
    struct laid_batch *next;
    size_t word;
};

static struct span start_span(const struct layout_builder *builder)
{
    return (struct span){builder->next, builder->next, builder->word, 0};
}

static void end_span(const struct layout_builder *builder, struct span *span)
{
    span->end = builder->next;
    span->word_count = builder->word - span->word;
}

static void lay(struct layout_builder *builder, size_t index)
{
    const struct batch *batch = &builder->plan->batches[index];
    bool is_top_down = batch_leads_top_down(batch);
    size_t words = batch->gap.status ? 0 : READING_VALUES + batch->counter_count + is_top_down;
    *builder->next++ = (struct laid_batch){batch, builder->word, words, NO_INDEX, is_top_down};
    builder->word += words;
    builder->is_laid[index] = true;
}

/* A core batch should count for as long as its thread runs, which is all that task-clock tells. */
static bool leave_to_core(struct laid_batch *core, const struct batch *batch)
{
    if (batch->counter_count != 1 || batch->counters->type != PERF_TYPE_SOFTWARE ||
        batch->counters->config != PERF_COUNT_SW_TASK_CLOCK || batch->gap.status ||
        core->batch->kind != BATCH_CORE || !core->word_count || batch_is_of_one_kind(core->batch))
        return false;
    core->clock_event = batch->counters->event;
    return true;
}

static struct span lay_group(struct layout_builder *builder, size_t group)
{
    static const enum batch_kind kinds[] = {BATCH_CORE, BATCH_SOFTWARE, BATCH_ACCOUNTING};
    struct span span = start_span(builder);
    struct laid_batch *first = builder->next;
    for (size_t kind = 0; kind < LENGTH(kinds); kind++) {
        for (size_t i = 0; i < builder->plan->batch_count; i++) {
            const struct batch *batch = &builder->plan->batches[i];
            if (batch->group == group && batch->kind == kinds[kind] &&
                !batch_is_bare_accounting(batch) &&
                (first == builder->next || !leave_to_core(first, batch)))
                lay(builder, i);
        }
    }
    builder->word += builder->word % 2;
    end_span(builder, &span);
    return span;
}

/* Lays what is left of one unit, or with NULL of the batches that are not shared. */
static void lay_rest(struct layout_builder *builder, const char *unit)
{
    for (size_t i = 0; i < builder->plan->batch_count; i++) {
        const char *own = builder->plan->batches[i].unit;
        if (!builder->is_laid[i] && (own && unit ? strcmp(own, unit) == 0 : own == unit))
            lay(builder, i);
    }
}

int layout_make(struct arena *arena, const struct plan *plan, struct layout *layout)
{
    struct layout_builder builder = {plan, ARENA_NEW(arena, bool, plan->batch_count),
                                     ARENA_NEW(arena, struct laid_batch, plan->batch_count), 0};
    *layout = (struct layout){.plan = plan,
                              .tasks = start_span(&builder),
                              .groups = ARENA_NEW(arena, struct span, plan->group_count),
                              .group_count = plan->group_count};
    if (!builder.is_laid || !builder.next || !layout->groups)
        return error_no_memory();
    for (size_t group = 0; group < plan->group_count; group++) {
        layout->groups[group] = lay_group(&builder, group);
        layout->most_group_words +=
            growth(layout->most_group_words, layout->groups[group].word_count);
    }
    layout->group_words = builder.word;
    lay_rest(&builder, NULL);
    end_span(&builder, &layout->tasks);
    for (size_t i = 0; i < plan->batch_count; i++) {
        layout->has_shared_counters |=
            plan->batches[i].kind == BATCH_SHARED && !plan->batches[i].gap.status;
        if (builder.is_laid[i])
            continue;
        struct span *unit = ARENA_APPEND(arena, layout->units, layout->unit_count);
        if (!unit)
            return error_no_memory();
        *unit = start_span(&builder);
        lay_rest(&builder, plan->batches[i].unit);
        end_span(&builder, unit);
    }
    layout->unit_words = builder.word - layout->tasks.word_count;
    return 0;
}

bool unit_starts_box(const struct span *unit, const struct laid_batch *laid)
{
    const struct laid_batch *first = unit->first;
    while (strcmp(first->batch->pmu, laid->batch->pmu) != 0)
        first++;
    return first == laid;
}
