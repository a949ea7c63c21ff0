#include "counting/overflow.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "sources/perf.h"
#include "support/error.h"

/*
 * Signals queue up while a thread blocks them, and a full queue ends the process with SIGIO. So a
 * counter may send only so many that have not been handled, and then stops.
 */
enum { MOST_UNHANDLED = 1024, MOST_ALARMS = 16384 };

static const struct gap unhandled = {
    CW_STATUS_PARTIAL, "its overflow signals were blocked for so long that the counter stopped",
    "Unblock SIGRTMIN+2 in the counted thread."};

/* One counter that interrupts. The signal handler finds it by its descriptor, with no lock. */
static struct alarm {
    const struct overflows *_Atomic owner; /* NULL if the slot is free */
    _Atomic pid_t thread;                  /* the only one that may touch the members below */
    struct event_descriptor *descriptor;
    int tag;
    int handled; /* since the kernel was last told to send more */
} alarms[MOST_ALARMS];
static _Atomic size_t alarms_used;

static pid_t this_thread(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static int event_of_line(const struct plan *plan, const char *line, size_t *event)
{
    const struct group *group = plan->groups;
    size_t quantity = group_find_quantity(group, line);
    *event = quantity == NO_INDEX ? group_find_event(group, line)
                                  : quantity_lone_event(&group->quantities[quantity]);
    const struct batch *batch = *event == NO_INDEX ? NULL : plan_batch_of(plan, 0, *event);
    bool can_interrupt = batch && (batch->kind == BATCH_CORE || batch->kind == BATCH_SOFTWARE);
    for (size_t i = 0; can_interrupt && i < batch->counter_count; i++)
        can_interrupt = batch->counters[i].event != *event || counter_can_sample(batch, i);
    return can_interrupt ? 0 : error_set(EDOM, "%s has no counter of its own to overflow", line);
}

int overflows_plan(struct overflows *overflows, struct arena *arena, const struct plan *plan,
                   const struct overflow_request *request)
{
    if (!request->period_count)
        return 0;
    overflows->request = (struct overflow_request){.handler = request->handler, request->data};
    overflows->lengths = ARENA_NEW(arena, uint64_t, plan->groups->event_count);
    overflows->tags = ARENA_NEW(arena, int, plan->groups->event_count);
    if (!overflows->lengths || !overflows->tags)
        return error_no_memory();
    for (size_t i = 0, event; i < request->period_count; i++) {
        const struct overflow_period *period = &request->periods[i];
        TRY(event_of_line(plan, period->line, &event));
        if (overflows->lengths[event])
            return error_set(EEXIST, "the counter of %s overflows already", period->line);
        overflows->lengths[event] = period->length;
        overflows->tags[event] = period->tag;
    }
    return 0;
}

/* This also switches the counter on. */
static void allow_more(struct alarm *alarm)
{
    if (alarm->handled < MOST_UNHANDLED / 2 ||
        !descriptor_is_ours(alarm->descriptor, clock_ticks()))
        return;
    ioctl(alarm->descriptor->number, PERF_EVENT_IOC_REFRESH, alarm->handled);
    alarm->handled = 0;
}

void overflows_allow(const struct overflows *overflows)
{
    for (size_t i = 0; overflows->set && i < alarms_used; i++)
        if (alarms[i].owner == overflows)
            allow_more(&alarms[i]);
}

static void *interrupted_address(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP]; // NOLINT(performance-no-int-to-ptr)
#elif defined(__aarch64__)
    return (void *)context->uc_mcontext.pc; // NOLINT(performance-no-int-to-ptr)
#else
    return NULL;
#endif
}

/* The pause keeps the handler's work out of the counts, where it could overflow for ever. */
static void ring(struct alarm *alarm, bool has_stopped, void *context)
{
    const struct overflows *owner = alarm->owner;
    if (owner->set->is_on)
        counter_set_switch_kinds(owner->set, ALL_GROUPS, KINDS_PERF, false);
    if (has_stopped)
        counter_set_mark(owner->set, KINDS_PERF, &unhandled);
    alarm->handled++;
    owner->request.handler(owner->request.data, alarm->tag, interrupted_address(context), context);
    if (alarm->owner == owner && alarm->thread == this_thread() && owner->set->is_on) {
        allow_more(alarm);
        counter_set_switch_kinds(owner->set, ALL_GROUPS, KINDS_PERF, true);
    }
}

static void on_signal(int number, siginfo_t *about, void *context)
{
    (void)number;
    int saved_errno = errno;
    pid_t thread = this_thread();
    bool is_overflow = about->si_code == POLL_IN || about->si_code == POLL_HUP;
    for (size_t i = 0; is_overflow && i < alarms_used; i++) {
        if (alarms[i].thread == thread && alarms[i].descriptor->number == about->si_fd) {
            ring(&alarms[i], about->si_code == POLL_HUP, context);
            break;
        }
    }
    errno = saved_errno;
}

static struct alarm *claim_alarm(const struct overflows *owner)
{
    for (size_t i = 0; i < MOST_ALARMS; i++) {
        const struct overflows *none = NULL;
        if (!atomic_compare_exchange_strong(&alarms[i].owner, &none, owner))
            continue;
        size_t used = alarms_used;
        while (used <= i && !atomic_compare_exchange_weak(&alarms_used, &used, i + 1))
            continue;
        return &alarms[i];
    }
    return NULL;
}

static int connect_counter(const struct overflows *owner, struct event_descriptor *descriptor,
                           int tag)
{
    struct alarm *alarm = claim_alarm(owner);
    if (!alarm)
        return error_set(ENOSPC, "at most %d counters of a process can overflow", MOST_ALARMS);
    alarm->descriptor = descriptor;
    alarm->tag = tag;
    alarm->handled = MOST_UNHANDLED;
    alarm->thread = owner->thread;
    struct f_owner_ex receiver = {F_OWNER_TID, owner->thread};
    if (fcntl(descriptor->number, F_SETOWN_EX, &receiver) < 0 ||
        fcntl(descriptor->number, F_SETSIG, OVERFLOW_SIGNAL) < 0 ||
        fcntl(descriptor->number, F_SETFL, O_ASYNC) < 0)
        return error_from_errno("cannot have a counter send signals");
    return 0;
}

static int connect_batch(const struct overflows *overflows, const struct source_handle *handle)
{
    for (size_t i = 0; handle->descriptors && i < handle->batch->counter_count; i++) {
        size_t event = handle->batch->counters[i].event;
        if (event != NO_INDEX && overflows->lengths[event])
            TRY(connect_counter(overflows, &handle->descriptors[i], overflows->tags[event]));
    }
    return 0;
}

int overflows_connect(struct overflows *overflows, struct counter_set *set)
{
    if (!overflows->lengths)
        return 0;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(OVERFLOW_SIGNAL, &action, NULL) < 0)
        return error_from_errno("cannot handle the signal for overflows");
    overflows->set = set;
    overflows->thread = this_thread();
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++)
        for (size_t i = 0; i < part->batch_count; i++)
            if (part->batches[i].laid)
                TRY(connect_batch(overflows, &part->batches[i].handle));
    return 0;
}

void overflows_disconnect(struct overflows *overflows)
{
    for (size_t i = 0; overflows->set && i < alarms_used; i++) {
        if (alarms[i].owner == overflows) {
            alarms[i].thread = 0;
            alarms[i].owner = NULL;
        }
    }
    overflows->set = NULL;
}
