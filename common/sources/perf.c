#include "sources/perf.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sources/samples.h"
#include "sources/user_read.h"
#include "support/error.h"

enum { READ_ATTEMPTS = 1000 };

const struct batch clock_batch = {
    .kind = BATCH_SOFTWARE,
    .pmu = "software",
    .counters =
        &(struct counter){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .user = true},
    .counter_count = 1,
};

/* Sets inherit_thread, which headers before Linux 5.13 cannot name. The flags follow read_format.
 */
static void inherit_threads_only(struct perf_event_attr *attributes)
{
    enum { INHERIT_THREAD_BIT = 35 };
    unsigned char *flags = (unsigned char *)attributes +
                           offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t);
    flags[INHERIT_THREAD_BIT / 8] |= 1U << INHERIT_THREAD_BIT % 8;
}

/* Headers before Linux 6.3 cannot name config3, and such kernels take it only if it is 0. */
static int open_with_config3(const struct perf_event_attr *attributes, uint64_t config3,
                             const struct target *target, int leader)
{
    enum { CONFIG3_OFFSET = 128, SIZE_WITH_CONFIG3 = 136 };
    union {
        struct perf_event_attr named;
        uint64_t words[SIZE_WITH_CONFIG3 / sizeof(uint64_t)];
    } longer;
    memset(&longer, 0, sizeof longer);
    memcpy(&longer, attributes, sizeof *attributes);
    longer.named.size = config3 ? sizeof longer : sizeof *attributes;
    longer.words[CONFIG3_OFFSET / sizeof(uint64_t)] = config3;
    const struct cgroup_target *cgroup = target->cgroup;
    if (cgroup && cgroup->folder < 0) {
        errno = -cgroup->folder;
        return -1;
    }
    return (int)syscall(SYS_perf_event_open, &longer, cgroup ? cgroup->folder : target->task,
                        target->cpu, leader,
                        PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0));
}

static bool any_has(const struct batch *batch, unsigned flag)
{
    for (size_t i = 0; i < batch->counter_count; i++)
        if (batch->counters[i].flags & flag)
            return true;
    return false;
}

static bool is_to_sample(const struct batch *batch, const struct target *target)
{
    return target->sampling && target->sampling->kind == batch->kind;
}

static int counter_open(const struct batch *batch, const struct counter *counter,
                        const struct target *target, int leader)
{
    bool shared = batch->kind == BATCH_SHARED;
    bool is_breakpoint = counter->type == PERF_TYPE_BREAKPOINT;
    unsigned places = counter->flags & (COUNTER_IN_GUEST | COUNTER_IN_HOST);
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = counter->type,
        .config = is_breakpoint ? 0 : counter->config,
        .bp_type = is_breakpoint ? (uint32_t)counter->config : 0,
        .config1 = counter->config1,
        .config2 = counter->config2,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .enable_on_exec = leader < 0 && target->starts_at_exec,
        .inherit = target->inherit,
        .exclude_user = !shared && !counter->user,
        .exclude_kernel = !shared && !counter->kernel,
        .exclude_hv = !shared && !(counter->user && counter->kernel) &&
                      !(counter->flags & COUNTER_HYPERVISOR),
        .exclude_idle = (counter->flags & COUNTER_NOT_IDLE) != 0,
        .exclude_host = places == COUNTER_IN_GUEST,
        .exclude_guest = places == COUNTER_IN_HOST,
        .pinned = leader < 0 && any_has(batch, COUNTER_PINNED),
        .exclusive = leader < 0 && any_has(batch, COUNTER_EXCLUSIVE),
    };
    if (target->periods && counter->event != NO_INDEX)
        attributes.sample_period = target->periods[counter->event];
    if (target->threads_only)
        inherit_threads_only(&attributes);
    /* The members of a group must share its clock, even those that take no samples. */
    if (is_to_sample(batch, target))
        sample_request_apply(counter_can_sample(batch, (size_t)(counter - batch->counters))
                                 ? target->sampling
                                 : &(struct sample_request){0},
                             &attributes);
    int descriptor = open_with_config3(&attributes, counter->config3, target, leader);
    if (descriptor >= 0 || errno != EOPNOTSUPP || batch->kind != BATCH_CORE || places)
        return descriptor;
    /* Apple's PMU cannot count in a guest, and wants to be told not to. */
    attributes.exclude_guest = true;
    return open_with_config3(&attributes, counter->config3, target, leader);
}

int perf_open(const struct batch *batch, const struct target *target, int *descriptors,
              size_t *refused)
{
    bool shared = batch->kind == BATCH_SHARED;
    struct target unit = {.task = ALL_TASKS, .cpu = idset_next(&batch->cpus, -1)};
    for (size_t i = 0; i < batch->counter_count; i++)
        descriptors[i] = -1;
    for (size_t i = 0; i < batch->counter_count; i++) {
        descriptors[i] =
            counter_open(batch, &batch->counters[i], shared ? &unit : target, descriptors[0]);
        if (descriptors[i] < 0) {
            int result = error_from_errno("cannot open an event of %s", batch->pmu);
            descriptors_close(descriptors, i);
            if (refused)
                *refused = i;
            return result;
        }
    }
    return 0;
}

/* Only the kernel can turn top-down fractions into counts, or add up several threads. */
static bool suits_user_reads(const struct batch *batch, const struct target *target)
{
    return batch->kind == BATCH_CORE && !batch_leads_top_down(batch) &&
           target->task == CALLING_THREAD && target->cpu == ANY_CPU && !target->inherit;
}

static int open_for_user_reads(struct arena *arena, const struct batch *batch,
                               const struct target *target, int *descriptors)
{
    struct batch asking = *batch;
    asking.counters =
        arena_copy(arena, batch->counters, batch->counter_count, sizeof *batch->counters);
    if (!asking.counters)
        return error_no_memory();
    for (size_t i = 0; i < asking.counter_count; i++)
        user_read_request(&asking.counters[i]);
    return perf_open(&asking, target, descriptors, NULL);
}

int perf_keep(struct arena *arena, struct source_handle *handle, int *descriptors, bool leaves_room)
{
    size_t count = handle->batch->counter_count, done = 0;
    struct event_descriptor *kept = ARENA_NEW(arena, struct event_descriptor, count);
    int result = kept ? 0 : -ENOMEM;
    for (; result == 0 && done < count; done++) {
        kept[done].number = -1;
        result = descriptors[done] < 0
                     ? 0
                     : descriptor_keep(&kept[done], descriptors[done], leaves_room);
    }
    if (result == 0) {
        handle->descriptors = kept;
        return 0;
    }
    descriptors_close(descriptors + done, count - done);
    while (done--)
        descriptor_release(&kept[done]);
    return error_set(-result, "there is no room for the descriptors of %s", handle->batch->pmu);
}

static int open_batch(struct arena *arena, struct source_handle *handle,
                      const struct target *target)
{
    const struct batch *batch = handle->batch;
    size_t count = batch->counter_count;
    int *descriptors = ARENA_NEW(arena, int, count);
    user_page *pages = ARENA_NEW(arena, user_page, count);
    if (!descriptors || !pages)
        return error_no_memory();
    bool direct = suits_user_reads(batch, target);
    int result = direct ? open_for_user_reads(arena, batch, target, descriptors)
                        : perf_open(batch, target, descriptors, NULL);
    handle->is_sampling = result >= 0 && is_to_sample(batch, target);
    if (result < 0 && (direct || target->threads_only || is_to_sample(batch, target))) {
        /* Older kernels know neither request, and some PMUs have no interrupt to sample with. */
        struct target plain = *target;
        plain.threads_only = false;
        plain.sampling = NULL;
        result = perf_open(batch, &plain, descriptors, NULL);
    }
    TRY(result);
    bool is_mapped = direct && user_pages_map(descriptors, count, pages);
    if ((result = perf_keep(arena, handle, descriptors, target->leaves_room)) < 0) {
        user_pages_unmap(pages, count);
    } else if (is_mapped) {
        handle->pages = pages;
        handle->mapper = getpid();
    }
    return result;
}

/* The kernel lays a group's values out as a reading, with their number in the first word. */
static int read_batch(const struct source_handle *handle, const struct target *target,
                      uint64_t *reading)
{
    (void)target;
    size_t count = handle->batch->counter_count, size = (READING_VALUES + count) * sizeof *reading;
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        if (!descriptor_is_ours(handle->descriptors, clock_ticks()))
            return -EBADF;
        ssize_t got = read(handle->descriptors->number, reading, size);
        /* A pinned group that found no room reads as empty. */
        if (got == 0 && any_has(handle->batch, COUNTER_PINNED))
            return -ENOSPC;
        /* The kernel breaks up the groups of a CPU that goes offline. */
        if (got >= 0)
            return (size_t)got == size && reading[0] == count ? 0 : -ENODEV;
        /* A thread's copy of the group is incomplete while it starts or ends. */
        if (errno != ECHILD)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000L * attempt}, NULL);
    }
    return error_negative_errno();
}

static int switch_batch(const struct source_handle *handle, bool on)
{
    unsigned long request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;
    if (!descriptor_is_ours(handle->descriptors, clock_ticks()))
        return -EBADF;
    return ioctl(handle->descriptors->number, request, 0) < 0 ? error_negative_errno() : 0;
}

static void close_batch(struct source_handle *handle)
{
    if (handle->pages && handle->mapper == getpid())
        user_pages_unmap(handle->pages, handle->batch->counter_count);
    for (size_t i = handle->descriptors ? handle->batch->counter_count : 0; i--;)
        descriptor_release(&handle->descriptors[i]);
}

const struct source perf_source = {open_batch, read_batch, switch_batch, close_batch};

bool counter_is_top_down_share(const struct counter *counter)
{
    enum { FIRST_SHARE = 0x8000, SHARE_BITS = 0x700 };
    return (counter->config & ~(uint64_t)SHARE_BITS) == FIRST_SHARE;
}

bool batch_leads_top_down(const struct batch *batch)
{
    enum { SLOTS = 0x400 };
    if (batch->kind != BATCH_CORE || !batch->counter_count || batch->counters[0].config != SLOTS)
        return false;
    for (size_t i = 1; i < batch->counter_count; i++)
        if (counter_is_top_down_share(&batch->counters[i]))
            return true;
    return false;
}

bool counter_can_sample(const struct batch *batch, size_t index)
{
    return !batch_leads_top_down(batch) ||
           (index && !counter_is_top_down_share(&batch->counters[index]));
}
