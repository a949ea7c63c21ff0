#include "counting/filter.h"

#include <linux/perf_event.h>

#include "counting/known_work.h"
#include "counting/probe.h"
#include "events/catalog_contents.h"
#include "sources/perf.h"
#include "support/error.h"

static const struct gap filtered = {
    CW_STATUS_UNSUPPORTED,
    "the host of this virtual machine filters out the event, which reads 0 on work that must raise "
    "it",
    "Have the hypervisor's PMU event filter allow it, or measure on bare metal."};

/* A counter that read 0 on the known work. */
struct silent_counter {
    struct counter counter;
    bool is_filtered;
};

struct silence {
    struct arena arena;
    bool with_avx; /* the work was done */
    struct silent_counter *counters;
    size_t count;
};

static struct silent_counter *find_silent(const struct silence *silence, const struct counter *like)
{
    for (size_t i = 0; i < silence->count; i++) {
        const struct counter *counter = &silence->counters[i].counter;
        if (counter->type == like->type && counter->config == like->config &&
            counter->config1 == like->config1 && counter->config2 == like->config2 &&
            counter->config3 == like->config3 && counter->flags == like->flags)
            return &silence->counters[i];
    }
    return NULL;
}

/* No hypervisor shows its guests the PMUs of a hybrid CPU. */
static bool can_be_filtered(const struct batch *batch)
{
    return batch->kind == BATCH_CORE && !batch->gap.status && !batch_is_of_one_kind(batch);
}

/* False unless the batch was on its counters all the time, since nothing else proves anything. */
static bool count_known_work(const struct batch *batch, bool with_avx, int *descriptors,
                             uint64_t *reading)
{
    const struct target self = {.task = CALLING_THREAD, .cpu = ANY_CPU};
    if (perf_open(batch, &self, descriptors, NULL) < 0)
        return false;
    const struct source_handle handle = {
        batch, .descriptors = &(struct event_descriptor){.number = *descriptors}};
    bool is_on = perf_source.switch_to(&handle, true) >= 0;
    known_work_run(with_avx);
    bool is_read = is_on && perf_source.read(&handle, NULL, reading) >= 0;
    descriptors_close(descriptors, batch->counter_count);
    return is_read && reading[READING_RUNNING] &&
           reading[READING_RUNNING] == reading[READING_WANTED];
}

static int listen_to(struct silence *silence, const struct batch *batch)
{
    int *descriptors = ARENA_NEW(&silence->arena, int, batch->counter_count);
    uint64_t *reading = ARENA_NEW(&silence->arena, uint64_t, READING_VALUES + batch->counter_count);
    if (!descriptors || !reading)
        return error_no_memory();
    if (!count_known_work(batch, silence->with_avx, descriptors, reading))
        return 0;
    for (size_t i = 0; i < batch->counter_count; i++) {
        const struct counter *counter = &batch->counters[i];
        /* The work is done in user mode, and in no guest of ours. */
        if (counter->user && !(counter->flags & COUNTER_IN_GUEST) && !reading[READING_VALUES + i] &&
            !find_silent(silence, counter))
            TRY(ARENA_PUSH(&silence->arena, silence->counters, silence->count,
                           (struct silent_counter){.counter = *counter}));
    }
    return 0;
}

static bool is_certain_generic(const struct counter *counter)
{
    return counter->type == PERF_TYPE_HARDWARE &&
           (counter->config == PERF_COUNT_HW_INSTRUCTIONS ||
            counter->config == PERF_COUNT_HW_CPU_CYCLES ||
            counter->config == PERF_COUNT_HW_REF_CPU_CYCLES ||
            counter->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

/* The silent counter for an input of a quantity in `reference`, or NULL if it is not one. */
static struct silent_counter *silent_input(const struct silence *silence,
                                           const struct plan *reference, size_t input)
{
    const struct batch *batch = plan_batch_of(reference, 0, input - VARIABLE_COUNT);
    for (size_t i = 0; batch && i < batch->counter_count; i++)
        if (batch->counters[i].event == input - VARIABLE_COUNT)
            return find_silent(silence, &batch->counters[i]);
    return NULL;
}

static void judge_quantity(const struct silence *silence, const struct plan *reference,
                           const struct derived *quantity)
{
    const size_t *inputs = quantity->inputs, count = quantity->formula.name_count;
    for (size_t i = 0; i < count; i++)
        if (inputs[i] >= VARIABLE_COUNT && !silent_input(silence, reference, inputs[i]))
            return;
    for (size_t i = 0; i < count; i++) {
        struct silent_counter *silent =
            inputs[i] >= VARIABLE_COUNT ? silent_input(silence, reference, inputs[i]) : NULL;
        if (silent)
            silent->is_filtered = true;
    }
}

/* A plan for the quantities of the known work, which is never opened, tells their events' codes. */
static void judge(const struct silence *silence, struct catalog *catalog)
{
    for (size_t i = 0; i < silence->count; i++)
        silence->counters[i].is_filtered = is_certain_generic(&silence->counters[i].counter);
    struct plan_request request = {0};
    request.quantities = known_work_quantities(silence->with_avx, &request.quantity_count);
    struct plan *reference;
    /* A user's own CPU file need not define them, which is no reason to refuse the run. */
    if (plan_make(catalog, &request, &reference) < 0)
        return;
    for (size_t i = 0; i < reference->groups->quantity_count; i++)
        judge_quantity(silence, reference, &reference->groups->quantities[i]);
    plan_free(reference);
}

static int keep_without_filtered(struct plan *plan, const struct silence *silence,
                                 const struct batch *batch)
{
    struct batch rest = *batch, lost = *batch;
    rest.counters = NULL;
    rest.counter_count = 0;
    lost.counter_count = 1;
    lost.gap = filtered;
    for (size_t i = 0; i < batch->counter_count; i++) {
        struct counter *counter = &batch->counters[i];
        const struct silent_counter *silent = find_silent(silence, counter);
        if (!silent || !silent->is_filtered) {
            TRY(ARENA_PUSH(&plan->arena, rest.counters, rest.counter_count, *counter));
        } else if (counter->event != NO_INDEX) {
            plan_event_of(plan, batch, i)->gap = filtered;
            lost.counters = counter;
            TRY(plan_add_batch(plan, &lost));
        }
    }
    return rest.counter_count ? plan_add_batch(plan, &rest) : 0;
}

static int find_filtered(struct plan *plan, struct catalog *catalog, struct silence *silence)
{
    for (size_t i = 0; i < plan->batch_count; i++)
        if (can_be_filtered(&plan->batches[i]))
            TRY(listen_to(silence, &plan->batches[i]));
    if (!silence->count)
        return 0;
    judge(silence, catalog);
    for (const struct batch *end, *batch = plan_take_batches(plan, &end); batch < end; batch++)
        TRY(can_be_filtered(batch) ? keep_without_filtered(plan, silence, batch)
                                   : plan_add_batch(plan, batch));
    return 0;
}

int plan_find_filtered(struct plan *plan, struct catalog *catalog)
{
    if (!catalog->machine->identity.is_virtual)
        return 0;
    struct silence silence = {.with_avx = catalog->machine->identity.has_avx};
    int result = find_filtered(plan, catalog, &silence);
    arena_release(&silence.arena);
    return result;
}
