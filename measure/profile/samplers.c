#include "profile/samplers.h"

#include <sys/ioctl.h>
#include <sys/param.h>

#include "cli/message.h"
#include "counting/access.h"
#include "profile/unwind.h"
#include "sources/perf.h"
#include "support/file.h"
#include "support/job.h"

/* In the golden ratio, which keeps them furthest from a common beat; together 1000 a second. */
static const uint64_t TIME_PERIODS[] = {1618034, 2618034};
static const uint64_t FAULT_PERIODS[] = {53, 61}, RARE_PERIODS[] = {1, 1};
enum { HARDWARE_SAMPLES_PER_SECOND = 997 };

enum {
    RING_BYTES = 1 << 19,
    LEAST_RING_BYTES = 1 << 14,
    STACK_RING_BYTES = 1 << 22,
    LEAST_STACK_RING_BYTES = 1 << 16,
    ALL_RINGS_BYTES = 1 << 27,
    STACKS_PER_RING = 32,
    MOST_STACK_BYTES = 1 << 15,
};

struct own_event {
    struct event_descriptor descriptor;
    size_t channel, which; /* NO_INDEX for one that follows the tasks, and is never paused */
    int cpu;
};

void samplers_prepare(struct counter_set *set)
{
    static struct sample_request request = {BATCH_CORE, .per_second = HARDWARE_SAMPLES_PER_SECOND};
    const struct plan *plan = set->layout->plan;
    for (size_t i = 0; i < plan->batch_count && !(set->left_out & KINDS_CORE); i++)
        if (plan->batches[i].kind == BATCH_CORE && !plan->batches[i].gap.status)
            set->sampling = &request;
    /* The kernel lowers this limit when interrupts are slow, and stops a counter above it. */
    long long most;
    if (set->sampling && file_read_integer("/proc/sys/kernel/perf_event_max_sample_rate", &most))
        request.per_second = (uint64_t)MAX(1, MIN(HARDWARE_SAMPLES_PER_SECOND, most / 4));
}

double channel_weight(const struct channel *channel)
{
    return 1 / (1 / (double)channel->periods[0] + 1 / (double)channel->periods[1]);
}

/* NULL for the events that only the kernel raises, which have no place in the program. */
static const uint64_t *periods_for(const struct counter *counter)
{
    switch (counter->type == PERF_TYPE_SOFTWARE ? counter->config : PERF_COUNT_SW_DUMMY) {
    case PERF_COUNT_SW_TASK_CLOCK:
    case PERF_COUNT_SW_CPU_CLOCK:
        return TIME_PERIODS;
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
        return FAULT_PERIODS;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
    case PERF_COUNT_SW_ALIGNMENT_FAULTS:
    case PERF_COUNT_SW_EMULATION_FAULTS:
        return RARE_PERIODS;
    default:
        return NULL;
    }
}

static size_t find_channel(const struct samplers *samplers, const struct batch *batch,
                           const struct counter *counter)
{
    if (batch->kind == BATCH_SOFTWARE && periods_for(counter) == TIME_PERIODS)
        return TIME_CHANNEL;
    for (size_t i = 0; i < samplers->channel_count; i++) {
        const struct channel *channel = &samplers->channels[i];
        const struct counter *own = &channel->counter;
        if (channel->periods[0] ? batch->kind == BATCH_SOFTWARE && own->type == counter->type &&
                                      own->config == counter->config &&
                                      own->user == counter->user && own->kernel == counter->kernel
                                : channel->group == batch->group && own->event == counter->event)
            return i;
    }
    return NO_INDEX;
}

size_t samplers_channel_of(const struct samplers *samplers, const struct plan *plan, size_t group,
                           size_t event)
{
    const struct batch *batch = plan_batch_of(plan, group, event);
    for (size_t i = 0; batch && i < batch->counter_count; i++)
        if (batch->counters[i].event == event)
            return find_channel(samplers, batch, &batch->counters[i]);
    return NO_INDEX;
}

static size_t add_channel(struct samplers *samplers, size_t group, const struct counter *counter,
                          const uint64_t *periods)
{
    struct channel channel = {*counter, .group = group};
    if (periods)
        memcpy(channel.periods, periods, sizeof channel.periods);
    or_die(ARENA_PUSH(&samplers->arena, samplers->channels, samplers->channel_count, channel));
    return samplers->channel_count - 1;
}

static void add_software_channels(struct samplers *samplers, const struct plan *plan, bool kernel)
{
    const struct counter clock = {NO_INDEX, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
                                  .user = true, .kernel = kernel};
    add_channel(samplers, NO_INDEX, &clock, TIME_PERIODS);
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        for (size_t i = 0; batch->kind == BATCH_SOFTWARE && i < batch->counter_count; i++) {
            const struct counter *counter = &batch->counters[i];
            if (!batch->gap.status && periods_for(counter) &&
                find_channel(samplers, batch, counter) == NO_INDEX)
                add_channel(samplers, NO_INDEX, counter, periods_for(counter));
        }
    }
}

static struct batch batch_of(struct counter *counter)
{
    return (struct batch){
        .kind = BATCH_SOFTWARE, .pmu = "software", .counters = counter, .counter_count = 1};
}

/* Opens it on each task and CPU. A task that has ended is passed over. */
static int open_own(struct samplers *samplers, const struct batch *batch, struct target target,
                    struct own_event event)
{
    for (size_t i = 0; i < samplers->tasks.count * samplers->rings.count; i++) {
        struct ring *ring = &samplers->rings.items[i % samplers->rings.count];
        target.task = samplers->tasks.ids[i / samplers->rings.count];
        target.cpu = event.cpu = ring->cpu;
        int result = perf_open(batch, &target, &event.descriptor.number, NULL);
        if (result == -ESRCH)
            continue;
        if (result < 0) {
            struct gap gap = batch_gap(&samplers->arena, result, batch, &target);
            return error_set(-result, "%s.%s%s", gap.reason, gap.remedy ? " " : "",
                             gap.remedy ? gap.remedy : "");
        }
        or_die(ARENA_PUSH(&samplers->arena, samplers->own, samplers->own_count, event));
        ring->owner = ring->owner < 0 ? event.descriptor.number : ring->owner;
    }
    return 0;
}

static void list_targets(struct samplers *samplers, const struct progress *progress)
{
    const struct counter_set *set = progress->set;
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++)
        if (part->target.inherit && !task_list_has(&samplers->tasks, part->target.task))
            or_die(task_list_add(&samplers->arena, &samplers->tasks, part->target.task));
    struct cpu_list cpus = set->cpus;
    if (!cpus.count && progress->run->cpus.count)
        or_die(cpu_list_distinct(&samplers->arena, &progress->run->cpus, &cpus));
    if (!cpus.count)
        or_die(idset_to_list(&samplers->arena, request_reach(progress->request), &cpus));
    for (size_t i = 0; i < cpus.count; i++)
        or_die(ARENA_PUSH(&samplers->arena, samplers->rings.items, samplers->rings.count,
                          {(int)cpus.cpus[i], .owner = -1}));
}

/* All of a user's processes share one allowance of locked memory, so a rank leaves some over. */
static int map_rings(struct samplers *samplers, const struct cw_machine *machine)
{
    size_t most = samplers->has_stacks ? STACK_RING_BYTES : RING_BYTES;
    size_t on_host = samplers->rings.count * MAX(1, job_member().local_count);
    size_t cpus = MAX(1, idset_count(&machine->online));
    most = MIN(most * cpus, ALL_RINGS_BYTES) / MAX(cpus, on_host);
    if (rank_has_peers(job_member()))
        most = MIN(most, RING_BYTES * cpus / MAX(cpus, on_host));
    if (rings_map(&samplers->rings, most,
                  samplers->has_stacks ? LEAST_STACK_RING_BYTES : LEAST_RING_BYTES) < 0)
        return error_set(ENOMEM, "no memory could be locked for the samples. Raise ulimit -l or "
                                 "kernel.perf_event_mlock_kb, or choose fewer CPUs with -C.");
    return 0;
}

static int connect_event(struct samplers *samplers, int descriptor, int cpu, size_t channel,
                         size_t which)
{
    const struct ring *ring = samplers->rings.items;
    while (ring->cpu != cpu)
        ring++;
    uint64_t id;
    if ((descriptor != ring->owner &&
         ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->owner) < 0) ||
        ioctl(descriptor, PERF_EVENT_IOC_ID, &id) < 0)
        return error_from_errno("the kernel does not pass samples on");
    if (channel != NO_INDEX) {
        struct sampler *sampler = key_table_get(&samplers->by_id, id, 0);
        sampler->channel = channel;
        sampler->which = which;
    }
    return 0;
}

static int connect_batch(struct samplers *samplers, const struct source_handle *handle, int cpu)
{
    const struct batch *batch = handle->batch;
    for (size_t i = 0; handle->is_sampling && handle->descriptors && i < batch->counter_count;
         i++) {
        const struct counter *counter = &batch->counters[i];
        if (counter->event == NO_INDEX || !counter_can_sample(batch, i))
            continue;
        size_t channel = find_channel(samplers, batch, counter);
        if (channel == NO_INDEX)
            channel = add_channel(samplers, batch->group, counter, NULL);
        TRY(connect_event(samplers, handle->descriptors[i].number, cpu, channel, 0));
    }
    return 0;
}

static int open_channel(struct samplers *samplers, size_t index, struct target target)
{
    struct channel *channel = &samplers->channels[index];
    struct batch batch = batch_of(&channel->counter);
    struct sample_request request = {.kind = BATCH_SOFTWARE};
    target.sampling = &request;
    if (index == TIME_CHANNEL && samplers->has_stacks) {
        request.registers = UNWIND_REGISTERS;
        request.stack_bytes =
            (uint32_t)MIN(MOST_STACK_BYTES, samplers->rings.size / STACKS_PER_RING);
    }
    for (size_t which = 0; which < SAMPLERS_PER_CHANNEL; which++) {
        request.period = channel->periods[which];
        TRY(open_own(samplers, &batch, target,
                     (struct own_event){.channel = index, .which = which}));
    }
    return 0;
}

static void switch_event(struct own_event *event, bool on)
{
    perf_source.switch_to(&(struct source_handle){.descriptors = &event->descriptor}, on);
}

int samplers_open(struct samplers *samplers, const struct progress *progress, bool with_stacks)
{
    static const struct sample_request following = {BATCH_SOFTWARE, .follows_tasks = true};
    const struct run_request *request = progress->request;
    const struct counter_set *set = progress->set;
    samplers->by_id.item_size = sizeof(struct sampler);
    samplers->has_stacks = with_stacks;
    list_targets(samplers, progress);
    add_software_channels(samplers, set->layout->plan, request->plan.kernel);

    struct target target = {
        .inherit = true, .starts_at_exec = request->command, .sampling = &following};
    TRY(open_own(samplers, &clock_batch, target, (struct own_event){.channel = NO_INDEX}));
    if (samplers->own_count < samplers->rings.count)
        return error_set(ESRCH, "the process has ended.");
    TRY(map_rings(samplers, request->machine));
    target.starts_at_exec &= !progress->paused;
    for (size_t i = 0; i < samplers->channel_count; i++)
        TRY(open_channel(samplers, i, target));

    for (struct own_event *it = samplers->own; it < samplers->own + samplers->own_count; it++) {
        TRY(connect_event(samplers, it->descriptor.number, it->cpu, it->channel, it->which));
        if (!request->command && it->channel == NO_INDEX)
            switch_event(it, true);
    }
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++)
        for (size_t i = 0; i < part->batch_count; i++)
            TRY(connect_batch(samplers, &part->batches[i].handle, part->target.cpu));
    return 0;
}

void samplers_switch(const struct samplers *samplers, bool on)
{
    for (size_t i = 0; i < samplers->own_count; i++)
        if (samplers->own[i].channel != NO_INDEX)
            switch_event(&samplers->own[i], on);
}

void samplers_stop(struct samplers *samplers)
{
    samplers_switch(samplers, false);
    for (struct own_event *it = samplers->own; it < samplers->own + samplers->own_count; it++) {
        uint64_t reading[READING_VALUES + 1];
        const struct source_handle handle = {&clock_batch, .descriptors = &it->descriptor};
        if (it->channel != NO_INDEX && !it->which && perf_source.read(&handle, NULL, reading) == 0)
            samplers->channels[it->channel].total += reading[READING_VALUES];
    }
}

void samplers_close(struct samplers *samplers)
{
    rings_release(&samplers->rings);
    for (size_t i = 0; i < samplers->own_count; i++)
        descriptors_close(&samplers->own[i].descriptor.number, 1);
    key_table_release(&samplers->by_id);
    arena_release(&samplers->arena);
    *samplers = (struct samplers){0};
}
