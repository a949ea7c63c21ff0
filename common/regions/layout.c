#include "regions/layout.h"

#include <linux/perf_event.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export.h"
#include "counting/meter.h"
#include "counting/usage.h"
#include "support/error.h"

struct builder {
    struct layout *layout;
    struct layout_batch *batches;
    struct counter *free_counters;
};

static enum source source_of(const struct batch *batch)
{
    if (!batch->gap.status)
        return SOURCE_PERF;
    uint64_t ignored;
    return batch->kind == BATCH_SOFTWARE && batch->counter_count == 1 &&
                   usage_value(batch->counters, &(struct rusage){0}, &ignored)
               ? SOURCE_USAGE
               : SOURCE_NONE;
}

static void add_counters(struct builder *builder, struct layout_part *part,
                         const struct batch *batch)
{
    memcpy(builder->free_counters, batch->counters, batch->counter_count * sizeof *batch->counters);
    builder->free_counters += batch->counter_count;
    builder->batches[builder->layout->batch_count - 1].counter_count += batch->counter_count;
    if (source_of(batch) != SOURCE_NONE)
        part->word_count += batch->counter_count;
}

static void add_batch(struct builder *builder, struct layout_part *part, const struct batch *batch)
{
    struct layout *layout = builder->layout;
    if (!part->batch_count++)
        part->first_batch = layout->batch_count;
    builder->batches[layout->batch_count++] = (struct layout_batch){
        .group = (uint32_t)batch->group,
        .kind = batch->kind,
        .source = source_of(batch),
        .gap = batch->gap.status,
        .one_kind_of_core = batch->kind == BATCH_CORE && idset_count(&batch->cpus),
        .cpu = idset_next(&batch->cpus, -1),
        .counters = (uint32_t)((char *)builder->free_counters - (char *)layout),
        .word = part->word_count,
    };
    if (source_of(batch) != SOURCE_NONE)
        part->word_count += READING_VALUES;
    add_counters(builder, part, batch);
}

static bool is_task_clock_alone(const struct batch *batch)
{
    return batch->kind == BATCH_SOFTWARE && batch->counter_count == 1 &&
           batch->counters->type == PERF_TYPE_SOFTWARE &&
           batch->counters->config == PERF_COUNT_SW_TASK_CLOCK;
}

/* Many groups ask for task-clock beside their core events, which would cost them a system call. */
static bool add_as_clock(struct builder *builder, struct layout_part *part,
                         const struct batch *batch)
{
    struct layout_batch *core = builder->batches + part->first_batch;
    if (!is_task_clock_alone(batch) || !part->batch_count || core->kind != BATCH_CORE ||
        core->one_kind_of_core)
        return false;
    uint32_t word_count = part->word_count;
    add_batch(builder, part, batch);
    part->word_count = word_count;
    struct layout_batch *clock = &builder->batches[builder->layout->batch_count - 1];
    clock->source = SOURCE_CLOCK;
    clock->word = core->word;
    return core->is_clock = true;
}

static void add_batches(struct builder *builder, struct layout_part *part, const struct plan *plan,
                        size_t group, enum source source, enum batch_kind kind)
{
    bool merges = false;
    for (size_t i = 0; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        if (batch->group != group || batch->kind != kind || source_of(batch) != source)
            continue;
        if (merges)
            add_counters(builder, part, batch);
        else if (source != SOURCE_PERF || !add_as_clock(builder, part, batch))
            add_batch(builder, part, batch);
        /* All that getrusage stands in for shares one batch, and so one call. */
        merges = source == SOURCE_USAGE;
    }
}

static void add_group(struct builder *builder, const struct plan *plan, size_t group)
{
    struct layout *layout = builder->layout;
    struct layout_part *part = &layout->groups[group];
    for (enum source source = SOURCE_PERF; source <= SOURCE_NONE; source++) {
        add_batches(builder, part, plan, group, source, BATCH_CORE);
        add_batches(builder, part, plan, group, source, BATCH_SOFTWARE);
    }
    part->word_count += part->word_count % 2;
    part->word = layout->group_words;
    layout->group_words += part->word_count;
    if (part->word_count > layout->most_group_words)
        layout->most_group_words = part->word_count;
}

static void mark_served_cpus(const struct cw_machine *machine, struct layout_unit *unit)
{
    for (size_t i = 0; i < machine->domain_count; i++) {
        const struct cpu_list *list = &machine->domains[i].online;
        if (strcmp(machine->domains[i].name, unit->name) != 0)
            continue;
        for (size_t j = 0; j < list->count; j++)
            if (list->cpus[j] < MOST_UNIT_CPUS)
                unit->cpus[list->cpus[j] / 8] |= 1U << (list->cpus[j] % 8);
        return;
    }
    memset(unit->cpus, 0xff, sizeof unit->cpus);
}

static void add_unit(struct builder *builder, const struct plan *plan, const char *name,
                     struct layout_unit *unit)
{
    snprintf(unit->name, sizeof unit->name, "%s", name);
    for (size_t i = 0; i < plan->batch_count; i++)
        if (plan->batches[i].kind == BATCH_SHARED && strcmp(plan->batches[i].unit, name) == 0)
            add_batch(builder, &unit->part, &plan->batches[i]);
    unit->part.word = builder->layout->unit_words;
    builder->layout->unit_words += unit->part.word_count;
}

static int describe_run(struct cw_result *result, const struct plan *plan,
                        const struct cw_machine *machine, const char *cpu_family)
{
    struct run *run = result ? result_add_run(result) : NULL;
    if (!run)
        return error_no_memory();
    TRY(run_describe(result, run, machine, cpu_family, NULL));
    for (size_t i = 0; i < plan->group_count; i++)
        TRY(run_add_group(result, run, &plan->groups[i]));
    return 0;
}

static int describe(struct arena *arena, const struct plan *plan, const struct cw_machine *machine,
                    const char *cpu_family, const char **description)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return error_no_memory();
    struct cw_result *result = result_new();
    int status = describe_run(result, plan, machine, cpu_family);
    if (status >= 0)
        status = result_write_json(stream, result);
    result_free(result);
    *description = fclose(stream) == 0 ? arena_strdup(arena, text) : NULL;
    free(text);
    return status >= 0 && !*description ? error_no_memory() : status;
}

static uint32_t reserve(size_t *size, size_t bytes)
{
    size_t offset = (*size + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
    *size = offset + bytes;
    return (uint32_t)offset;
}

int layout_make(struct arena *arena, const struct plan *plan, const struct cw_machine *machine,
                const char *cpu_family, const struct layout **layout)
{
    if (plan->group_count > MOST_GROUPS)
        return error_set(E2BIG, "regions can take turns on %d groups at most", MOST_GROUPS);
    const char **units, *description;
    size_t unit_count, counter_count = 0;
    TRY(plan_units(arena, plan, &units, &unit_count));
    TRY(describe(arena, plan, machine, cpu_family, &description));
    for (size_t i = 0; i < plan->batch_count; i++)
        counter_count += plan->batches[i].counter_count;

    struct layout head = {.group_count = (uint32_t)plan->group_count,
                          .unit_count = (uint32_t)unit_count};
    size_t size = sizeof head;
    head.batches = reserve(&size, plan->batch_count * sizeof(struct layout_batch));
    head.units = reserve(&size, unit_count * sizeof(struct layout_unit));
    head.description = reserve(&size, strlen(description) + 1);
    uint32_t counters = reserve(&size, counter_count * sizeof(struct counter));
    head.size = (uint32_t)size;
    char *block = (char *)ARENA_NEW(arena, uint64_t, size / sizeof(uint64_t) + 1);
    if (!block)
        return error_no_memory();
    struct builder builder = {memcpy(block, &head, sizeof head),
                              (struct layout_batch *)(block + head.batches),
                              (struct counter *)(block + counters)};
    memcpy(block + head.description, description, strlen(description) + 1);
    for (size_t i = 0; i < plan->group_count; i++)
        add_group(&builder, plan, i);
    builder.layout->first_unit_batch = builder.layout->batch_count;
    for (size_t i = 0; i < unit_count; i++) {
        struct layout_unit *unit = (struct layout_unit *)(block + head.units) + i;
        add_unit(&builder, plan, units[i], unit);
        mark_served_cpus(machine, unit);
    }
    *layout = builder.layout;
    return 0;
}

static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    return denominator ? (uint64_t)((unsigned __int128)value * numerator / denominator) : 0;
}

/* A thread is on one kind of core at a time, so the kinds' running times add up to the whole. */
struct hybrid_sum {
    uint64_t raw, running_ns, wanted_ns;
    enum cw_status gap; /* of a kind that cannot count the event */
    bool used;
};

static void hybrid_add(struct hybrid_sum *sum, const uint64_t *reading, uint64_t raw)
{
    if (!sum->wanted_ns)
        sum->wanted_ns = reading[READING_ENABLED];
    sum->raw += raw;
    sum->running_ns += scale(reading[READING_RUNNING], sum->wanted_ns, reading[READING_ENABLED]);
    sum->used = true;
}

static struct count hybrid_result(const struct hybrid_sum *sum)
{
    struct count count = count_scaled(sum->raw, sum->running_ns, sum->wanted_ns);
    return sum->gap && (!sum->used || count.status != CW_STATUS_MEASURED)
               ? (struct count){.status = sum->gap}
               : count;
}

static struct count extend_to_all_calls(struct count count, struct sampling sampling)
{
    if (sampling.read >= sampling.all || count.status == CW_STATUS_NONE ||
        count.status > CW_STATUS_SCALED)
        return count;
    if (!sampling.read)
        return (struct count){.status = CW_STATUS_NOT_COUNTED};
    if (!count.wanted_ns)
        count.running_ns = count.wanted_ns = sampling.read;
    count.status = CW_STATUS_SCALED;
    count.value = scale(count.value, sampling.all, sampling.read);
    count.wanted_ns = scale(count.wanted_ns, sampling.all, sampling.read);
    return count;
}

static void add_counter(struct count_sum *sum, struct hybrid_sum *hybrid,
                        const struct layout_batch *batch, const uint64_t *reading, size_t position)
{
    struct count count = {.status = CW_STATUS_NOT_COUNTED};
    if (batch->source == SOURCE_NONE) {
        *(batch->one_kind_of_core ? &hybrid->gap : &count.status) = batch->gap;
        if (batch->one_kind_of_core)
            return;
    } else if (!reading[READING_SPOILT]) {
        uint64_t raw = reading[READING_VALUES + position];
        if (batch->one_kind_of_core) {
            hybrid_add(hybrid, reading, raw);
            return;
        }
        count = batch->source == SOURCE_CLOCK
                    ? count_exact(reading[READING_ENABLED])
                    : count_scaled(raw, reading[READING_RUNNING], reading[READING_ENABLED]);
    }
    count_sum_add(sum, &count);
}

struct count layout_count(const struct layout *layout, const struct layout_part *part, size_t group,
                          size_t event, const uint64_t *words, struct sampling sampling)
{
    struct count_sum sum = {0};
    struct hybrid_sum hybrid = {0};
    for (size_t i = 0; i < part->batch_count; i++) {
        const struct layout_batch *batch = layout_batch(layout, part->first_batch + i);
        const struct counter *counters = layout_counters(layout, batch);
        for (size_t j = 0; batch->group == group && j < batch->counter_count; j++)
            if (counters[j].event == event)
                add_counter(&sum, &hybrid, batch, words + batch->word, j);
    }
    if (hybrid.used || hybrid.gap) {
        struct count count = hybrid_result(&hybrid);
        count_sum_add(&sum, &count);
    }
    return extend_to_all_calls(count_sum_result(&sum), sampling);
}
