#include "counting/prepare.h"

#include <linux/perf_event.h>
#include <string.h>

#include "counting/filter.h"
#include "counting/probe.h"
#include "counting/sensor_probe.h"
#include "events/sensor_search.h"
#include "sources/accounting.h"
#include "sources/accounts.h"
#include "support/error.h"
#include "support/status.h"

static const struct gap units_elsewhere = {
    CW_STATUS_NOT_COUNTED, "only the first rank on a host counts its shared units", NULL};
static const struct gap no_program = {
    CW_STATUS_UNSUPPORTED, "a whole CPU has no program's accounts", "Count a process instead."};
static const struct gap no_cgroup_accounts = {
    CW_STATUS_UNSUPPORTED, "these accounts are read for a program, and not for a cgroup",
    "Count a process instead."};

/* These are as generic.txt and the group OS have them. */
static const struct basic_event {
    const char *event, *quantity, *formula, *metric;
} basics[] = {
    {"task-clock", "cpu_seconds", "1e-9 * {task-clock}", "CPU time [s]"},
    {"page-faults", "page_faults", "{page-faults}", "Page faults"},
    {"context-switches", "context_switches", "{context-switches}", "Context switches"},
};

static int add_counter(struct arena *arena, struct batch *batch, struct counter counter)
{
    return ARENA_PUSH(arena, batch->counters, batch->counter_count, counter);
}

static int drop_batches(struct plan *plan, enum batch_kind kind, struct gap gap)
{
    for (const struct batch *end, *batch = plan_take_batches(plan, &end); batch < end; batch++) {
        for (size_t i = 0; batch->kind == kind && i < batch->counter_count; i++)
            plan_event_of(plan, batch, i)->gap = gap;
        if (batch->kind != kind)
            TRY(plan_add_batch(plan, batch));
    }
    return 0;
}

static bool lost_all_hardware(const struct plan *plan, size_t index)
{
    const struct group *group = &plan->groups[index];
    bool asked = false;
    for (size_t i = 0; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        if (batch->group != index || batch->kind == BATCH_SOFTWARE ||
            batch->kind == BATCH_ACCOUNTING)
            continue;
        if (!batch->gap.status)
            return false;
        asked = true;
    }
    for (size_t i = 0; i < group->event_count; i++)
        asked |= !plan_batch_of(plan, index, i);
    for (size_t i = 0; i < group->quantity_count; i++)
        asked |= group->quantities[i].gap.status != CW_STATUS_NONE;
    return asked;
}

static int add_metric(struct arena *arena, struct group *group, const char *name,
                      const char *formula)
{
    if (group_find_metric(group, name) != NO_INDEX)
        return 0;
    return group_add_metric(arena, group, &(struct derived){name, .formula.text = formula});
}

/* Adds the first `count` of them. */
static int add_basics(struct plan *plan, size_t index, size_t count, bool kernel)
{
    struct arena *arena = &plan->arena;
    struct group *group = &plan->groups[index];
    struct batch batch = {.group = index, .kind = BATCH_SOFTWARE, .pmu = "software"};
    for (const struct basic_event *basic = basics; basic < basics + count; basic++) {
        const struct generic_event *generic = generic_event_named(basic->event);
        if (group_find_event(group, basic->event) == NO_INDEX) {
            TRY(add_counter(arena, &batch,
                            (struct counter){group->event_count, generic->type, generic->config,
                                             .user = true, .kernel = kernel}));
            TRY(group_add_event(arena, group,
                                &(struct event){basic->event, .unit = generic->unit}));
        }
        if (group_find_quantity(group, basic->quantity) == NO_INDEX)
            TRY(group_add_quantity(
                arena, group, &(struct derived){basic->quantity, .formula.text = basic->formula}));
        TRY(add_metric(arena, group, basic->metric, basic->quantity));
        if (generic->config == PERF_COUNT_SW_TASK_CLOCK && count > 1)
            TRY(add_metric(arena, group, "CPUs used", "cpu_seconds / time"));
    }
    return batch.counter_count ? plan_add_batch(plan, &batch) : 0;
}

static int count_from_ticks(struct plan *plan, size_t group, size_t event, enum sensor_id id)
{
    const struct sensor sensor = sensor_of_cpu_time(id);
    plan->groups[group].events[event].gap = (struct gap){0};
    plan->groups[group].events[event].note = CPU_TIME_NOTE;
    TRY(plan_add_sensor(plan, group, event, NULL, &sensor));
    if (!plan->groups[group].is_event_list || id == SENSOR_BUSY_TIME)
        plan->batches[plan->batch_count - 1].stands_in_for = no_program;
    return 0;
}

/* A whole CPU's clock runs on while it idles, and would show it as fully used. */
static int use_busy_time(struct plan *plan, size_t index)
{
    struct group *group = &plan->groups[index];
    size_t clock = group_find_event(group, "task-clock");
    size_t seconds = group_find_quantity(group, "cpu_seconds");
    if (clock != NO_INDEX)
        TRY(note_join(&plan->arena, &group->events[clock].note,
                      "the time of a whole CPU includes its idle time"));
    if (seconds == NO_INDEX)
        return 0;
    if (group_find_event(group, "busy-time") == NO_INDEX) {
        TRY(group_add_event(&plan->arena, group, &(struct event){"busy-time", .unit = "ns"}));
        TRY(count_from_ticks(plan, index, group->event_count - 1, SENSOR_BUSY_TIME));
    }
    struct group scratch = {group->name, .events = group->events,
                            .event_count = group->event_count};
    TRY(group_add_quantity(&plan->arena, &scratch,
                           &(struct derived){"cpu_seconds", .formula.text = "1e-9 * {busy-time}"}));
    group->quantities[seconds] = *scratch.quantities;
    return 0;
}

/* Whole CPUs have no program's accounts, but the kernel keeps their own times. */
static int use_cpu_times(struct plan *plan)
{
    const struct batch *planned = plan->batches;
    size_t count = plan->batch_count;
    TRY(drop_batches(plan, BATCH_ACCOUNTING, no_program));
    for (const struct batch *batch = planned; batch < planned + count; batch++)
        for (size_t i = 0; batch->kind == BATCH_ACCOUNTING && i < batch->counter_count; i++)
            if (batch->counters[i].config & CPU_TIME_ACCOUNTS)
                TRY(count_from_ticks(plan, batch->group, batch->counters[i].event,
                                     batch->counters[i].config == ACCOUNT_BIT(USER_NS)
                                         ? SENSOR_USER_TIME
                                         : SENSOR_SYSTEM_TIME));
    for (size_t i = 0; i < plan->group_count; i++)
        TRY(use_busy_time(plan, i));
    return 0;
}

/* Puts a counter into the accounting batch that is read in the same way, or into a new one. */
static int count_by_accounting(struct plan *plan, const struct batch *from, size_t index)
{
    uint64_t accounts = accounts_for(&from->counters[index]);
    struct counter counter = {from->counters[index].event, ACCOUNTING_TYPE, accounts,
                              .is_gauge = accounts == ACCOUNT_BIT(PEAK_BYTES)};
    struct batch wanted = {from->group, BATCH_ACCOUNTING, "accounting", .stands_in_for = from->gap};
    for (struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count; batch++)
        if (batch->kind == wanted.kind && batch->group == wanted.group &&
            !batch->stands_in_for.status == !wanted.stands_in_for.status &&
            accounts_read_alike(batch->counters->config, accounts))
            return add_counter(&plan->arena, batch, counter);
    TRY(add_counter(&plan->arena, &wanted, counter));
    return plan_add_batch(plan, &wanted);
}

/* The probe leaves each refused counter in a batch of its own. */
static int use_accounting(struct plan *plan, unsigned flags)
{
    for (const struct batch *end, *batch = plan_take_batches(plan, &end); batch < end; batch++) {
        bool falls_back = !(flags & PREPARE_PERF_ONLY) && batch->kind == BATCH_SOFTWARE &&
                          batch->gap.status && accounts_for(batch->counters);
        if (!falls_back && batch->kind != BATCH_ACCOUNTING) {
            TRY(plan_add_batch(plan, batch));
            continue;
        }
        for (size_t i = 0; i < batch->counter_count; i++) {
            struct event *event = plan_event_of(plan, batch, i);
            TRY(count_by_accounting(plan, batch, i));
            event->gap = (struct gap){0};
            event->is_gauge = accounts_for(&batch->counters[i]) == ACCOUNT_BIT(PEAK_BYTES);
            if (falls_back)
                TRY(note_join(&plan->arena, &event->note,
                              "from the kernel's accounts (wait4, getrusage), which cover all "
                              "CPUs and kernel mode"));
            if (flags & PREPARE_SELF_READING &&
                accounts_for(&batch->counters[i]) == ACCOUNT_BIT(READ_BYTES))
                event->note = "includes the program's own reads of its counters";
        }
    }
    return 0;
}

static int note_own_calls(struct plan *plan)
{
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        for (size_t i = 0; i < batch->counter_count; i++)
            if (batch->counters[i].type == PERF_TYPE_TRACEPOINT)
                TRY(note_join(&plan->arena, &plan_event_of(plan, batch, i)->note,
                              "the program's own reads of its counters may fire it too"));
    return 0;
}

/* A NULL `pmu` stands for any. */
static bool counts_on_cores(const struct plan *plan, size_t group, const char *pmu)
{
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        if (batch->group == group && batch->kind == BATCH_CORE && !batch->gap.status &&
            (!pmu || strcmp(batch->pmu, pmu) == 0))
            return true;
    return false;
}

/*
 * On a hybrid CPU, a batch that did not run all the time was either multiplexed or on the other
 * kind of core. Only a batch of that kind tells which, so each kind gets one, if only of no event.
 */
static int add_witnesses(struct plan *plan, const struct pmu_list *cores, size_t group)
{
    for (size_t i = 0; cores->count > 1 && i < cores->count; i++) {
        const struct pmu *pmu = cores->items[i];
        if (!counts_on_cores(plan, group, NULL) || counts_on_cores(plan, group, pmu->name))
            continue;
        struct batch witness = {group, BATCH_CORE, .pmu = arena_strdup(&plan->arena, pmu->name)};
        uint64_t config = PERF_COUNT_HW_INSTRUCTIONS | (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
        if (!witness.pmu)
            return error_no_memory();
        IDSET_FOR_EACH (cpu, &pmu->cpus)
            TRY(idset_add(&plan->arena, &witness.cpus, (unsigned)cpu));
        TRY(add_counter(&plan->arena, &witness,
                        (struct counter){NO_INDEX, PERF_TYPE_HARDWARE, config, .user = true}));
        TRY(plan_add_batch(plan, &witness));
    }
    return 0;
}

static int find_served_cpus(struct plan *plan, const struct cw_machine *machine)
{
    for (struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count; batch++)
        for (size_t i = 0; batch->unit && i < machine->domain_count; i++)
            if (strcmp(machine->domains[i].name, batch->unit) == 0)
                TRY(idset_add_list(&plan->arena, &batch->served, &machine->domains[i].online));
    return 0;
}

static int fit_to_kernel(struct plan *plan, struct catalog *catalog, bool kernel, unsigned flags)
{
    bool cpu_wide = flags & PREPARE_CPU_WIDE;
    if (flags & PREPARE_UNITS_ELSEWHERE)
        TRY(drop_batches(plan, BATCH_SHARED, units_elsewhere));
    TRY(plan_probe_sensors(plan, catalog, cpu_wide && !(flags & PREPARE_CGROUPS),
                           flags & PREPARE_UNITS_ELSEWHERE ? &units_elsewhere : NULL));
    TRY(plan_probe(plan, 0, cpu_wide));
    TRY(plan_replace_denied_energy(plan, catalog));
    TRY(plan_find_filtered(plan, catalog));
    size_t probed = plan->batch_count;
    for (size_t i = 0; i < plan->group_count; i++) {
        if (flags & PREPARE_BASICS && lost_all_hardware(plan, i))
            TRY(add_basics(plan, i, LENGTH(basics), kernel));
        else if (flags & PREPARE_CPU_TIME)
            TRY(add_basics(plan, i, 1, kernel));
        TRY(add_witnesses(plan, &catalog->cores, i));
    }
    TRY(plan_probe(plan, probed, cpu_wide));
    if (flags & PREPARE_CGROUPS)
        TRY(drop_batches(plan, BATCH_ACCOUNTING, no_cgroup_accounts));
    else
        TRY(cpu_wide ? use_cpu_times(plan) : use_accounting(plan, flags));
    if (flags & PREPARE_SELF_READING)
        TRY(note_own_calls(plan));
    return find_served_cpus(plan, catalog->machine);
}

int plan_prepare(struct catalog *catalog, const struct plan_request *request, unsigned flags,
                 const struct plan **plan)
{
    struct plan *made;
    *plan = NULL;
    TRY(plan_make(catalog, request, &made));
    int result = fit_to_kernel(made, catalog, request->kernel, flags);
    if (result < 0)
        plan_free(made);
    else
        *plan = made;
    return result;
}

const struct gap *plan_perf_refusal(const struct plan *plan)
{
    const struct gap *refusal = NULL;
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        if (batch->kind == BATCH_SOFTWARE && !batch->gap.status)
            return NULL;
        /* Switches alone are refused wherever kernel mode is. */
        if (!refusal && batch->kind == BATCH_ACCOUNTING && batch->stands_in_for.status &&
            batch->counters->config != SWITCH_ACCOUNTS)
            refusal = &batch->stands_in_for;
    }
    return refusal;
}

struct named_gap {
    const char *name;
    const struct gap *gap;
    bool takes_all;
};

static void offer_gap(struct named_gap *first, const char *name, const struct gap *gap)
{
    if ((first->takes_all ? gap->status != CW_STATUS_NONE : status_is_refusal(gap->status)) &&
        (!first->gap || (gap->status == CW_STATUS_DENIED && first->gap->status != gap->status)))
        *first = (struct named_gap){name, gap, first->takes_all};
}

int plan_refuse_gaps(const struct plan *plan, size_t index, const struct group *group, bool all)
{
    struct named_gap first = {.takes_all = all};
    for (size_t i = 0; i < group->event_count; i++) {
        /* A group that merely shows the kernel's accounts is of use without them. */
        const struct batch *batch = plan_batch_of(plan, index, i);
        if (group->is_event_list || !batch || !batch_is_bare_accounting(batch))
            offer_gap(&first, group->events[i].name, &group->events[i].gap);
    }
    for (size_t i = 0; i < group->quantity_count; i++)
        offer_gap(&first, group->quantities[i].name, &group->quantities[i].gap);
    if (!first.gap)
        return 0;
    const char *remedy = first.gap->remedy;
    return error_set(first.gap->status == CW_STATUS_DENIED ? EACCES : ENOTSUP,
                     "%s cannot be counted, as %s.%s%s", first.name, first.gap->reason,
                     remedy ? " " : "", remedy ? remedy : "");
}
