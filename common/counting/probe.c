#include "counting/probe.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>

#include "counting/access.h"
#include "sources/perf.h"
#include "support/error.h"

struct probe {
    struct plan *plan; /* whose batches are being rebuilt */
    bool cpu_wide;
    bool access_known;
    struct access access;
};

static bool only_kernel_raises(const struct counter *counter)
{
    return counter->type == PERF_TYPE_SOFTWARE &&
           (counter->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
            counter->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
            counter->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

static struct target target_for(const struct probe *probe, const struct batch *batch)
{
    if (!probe->cpu_wide)
        return (struct target){.task = CALLING_THREAD, .cpu = ANY_CPU};
    int cpu = idset_next(&batch->cpus, -1);
    return (struct target){.task = ALL_TASKS, .cpu = cpu < 0 ? sched_getcpu() : cpu};
}

/*
 * The kernel checks a new group against an empty PMU, so one that needs the NMI watchdog's counter
 * opens and then never runs. Only switching it on shows that.
 */
static bool gets_counters(struct arena *arena, const struct batch *batch, int *descriptors)
{
    if (batch->kind != BATCH_CORE || batch->counter_count < 2 || idset_count(&batch->cpus) ||
        batch_leads_top_down(batch))
        return true;
    uint64_t *reading = ARENA_NEW(arena, uint64_t, READING_VALUES + batch->counter_count);
    const struct source_handle handle = {
        batch, .descriptors = &(struct event_descriptor){.number = *descriptors}};
    return !reading || perf_source.switch_to(&handle, true) < 0 ||
           perf_source.read(&handle, NULL, reading) < 0 || reading[READING_RUNNING];
}

/* 0 if the batch counts as it is; else the error, with the counter to take out. */
static int try_batch(struct probe *probe, const struct batch *batch, size_t *refused)
{
    struct target target = target_for(probe, batch);
    int *descriptors = ARENA_NEW(&probe->plan->arena, int, batch->counter_count);
    *refused = batch->counter_count - 1;
    if (!descriptors)
        return error_no_memory();
    TRY(perf_open(batch, &target, descriptors, refused));
    bool runs = gets_counters(&probe->plan->arena, batch, descriptors);
    descriptors_close(descriptors, batch->counter_count);
    return runs ? 0 : -ENOSPC;
}

static int keep(struct plan *plan, const struct batch *batch)
{
    return batch->counter_count ? plan_add_batch(plan, batch) : 0;
}

static int keep_as_gap(struct probe *probe, struct batch *single, int error)
{
    if (!probe->access_known)
        probe->access = access_read();
    probe->access_known = true;
    struct target target = target_for(probe, single);
    struct refusal refusal = refusal_of(error, single, &target);
    single->gap = refusal_explain(&probe->plan->arena, &probe->access, &refusal);
    if (single->counters->event == NO_INDEX)
        return 0;
    struct event *event = plan_event_of(probe->plan, single, 0);
    if (!event->gap.status)
        event->gap = single->gap;
    return keep(probe->plan, single);
}

static int note_split_braces(struct plan *plan, const struct batch *batch)
{
    for (size_t i = 0; batch->kind != BATCH_SOFTWARE && i < batch->counter_count; i++)
        if (batch->counters[i].flags & COUNTER_IN_BRACES)
            TRY(note_join(&plan->arena, &plan_event_of(plan, batch, i)->note, BRACES_SPLIT_NOTE));
    return 0;
}

/* Takes counters out until the batch works. Those that work alone are left in `overflow`. */
static int trim(struct probe *probe, struct batch *batch, struct batch *overflow)
{
    struct arena *arena = &probe->plan->arena;
    size_t refused;
    while (batch->counter_count && try_batch(probe, batch, &refused) < 0) {
        struct batch single = *batch;
        single.counter_count = 1;
        single.counters = arena_copy(arena, &batch->counters[refused], 1, sizeof *single.counters);
        if (!single.counters)
            return error_no_memory();
        memmove(&batch->counters[refused], &batch->counters[refused + 1],
                (--batch->counter_count - refused) * sizeof *batch->counters);
        int error = try_batch(probe, &single, &refused);
        if (error < 0) {
            TRY(keep_as_gap(probe, &single, error));
            continue;
        }
        struct counter *slot = ARENA_APPEND(arena, overflow->counters, overflow->counter_count);
        if (!slot)
            return error_no_memory();
        *slot = single.counters[0];
    }
    return keep(probe->plan, batch);
}

static int probe_batch(struct probe *probe, struct batch batch)
{
    if (batch.gap.status || batch.kind == BATCH_ACCOUNTING || batch.kind == BATCH_SENSOR)
        return keep(probe->plan, &batch);
    batch.counters = arena_copy(&probe->plan->arena, batch.counters, batch.counter_count,
                                sizeof *batch.counters);
    if (!batch.counters)
        return error_no_memory();
    for (size_t i = 0; i < batch.counter_count; i++)
        batch.counters[i].kernel |= only_kernel_raises(&batch.counters[i]);
    while (batch.counter_count) {
        struct batch overflow = batch;
        overflow.counters = NULL;
        overflow.counter_count = 0;
        TRY(trim(probe, &batch, &overflow));
        if (overflow.counter_count) {
            TRY(note_split_braces(probe->plan, &batch));
            TRY(note_split_braces(probe->plan, &overflow));
        }
        batch = overflow;
    }
    return 0;
}

int plan_probe(struct plan *plan, size_t first, bool cpu_wide)
{
    struct probe probe = {.plan = plan, .cpu_wide = cpu_wide};
    const struct batch *end, *batch = plan_take_batches(plan, &end);
    for (size_t i = 0; batch < end; batch++, i++)
        TRY(i < first ? keep(plan, batch) : probe_batch(&probe, *batch));
    return 0;
}
