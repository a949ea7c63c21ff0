#include "counting/program_set.h"

#include <pthread.h>
#include <string.h>

#include "counting/prepare.h"
#include "counting/rows.h"
#include "support/error.h"

static unsigned forks;

static void count_fork(void)
{
    forks++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

bool program_set_is_inherited(const struct program_set *own)
{
    return own->forks != forks;
}

static bool compete(const struct batch *a, const struct batch *b)
{
    return a->kind == b->kind && (a->kind == BATCH_CORE || a->kind == BATCH_SHARED) &&
           !a->gap.status && !b->gap.status && strcmp(a->pmu, b->pmu) == 0 &&
           (!a->unit || strcmp(a->unit, b->unit) == 0);
}

static int refuse_multiplexing(const struct plan *plan)
{
    for (const struct batch *late = plan->batches; late < plan->batches + plan->batch_count; late++)
        for (const struct batch *early = plan->batches; early < late; early++)
            if (compete(early, late))
                return error_set(ENOSPC,
                                 "%s has no counter left for %s; count fewer events at once, or "
                                 "ask for multiplexing",
                                 late->pmu, plan->groups->events[late->counters->event].name);
    return 0;
}

int program_set_plan(struct program_set *own, const struct cw_machine *machine, const char *events,
                     unsigned flags, bool cpu_wide)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    own->forks = forks;
    own->opened = own->calibrated = clock_instant();
    own->sockets = (unsigned)machine_domain_count(machine, 'S');
    own->nodes = (unsigned)machine->node_count;
    own->set.layout = &own->layout;

    struct catalog *catalog = own->catalog;
    if (!catalog)
        TRY(catalog_load(machine, &catalog));
    struct plan_request request = {.groups = &events,
                                   .group_count = 1,
                                   .cpus = &own->set.cpus,
                                   .kernel = flags & CW_COUNT_KERNEL,
                                   .without_user = own->without_user};
    unsigned how = (cpu_wide ? PREPARE_CPU_WIDE : PREPARE_SELF_READING) |
                   (own->set.cpus.count ? PREPARE_PERF_ONLY : 0);
    int status = plan_prepare(catalog, &request, how, &own->layout.plan);
    if (!own->catalog)
        catalog_free(catalog);
    TRY(status);
    TRY(layout_make(&own->arena, own->layout.plan, &own->layout));
    return flags & CW_COUNT_MULTIPLEX ? 0 : refuse_multiplexing(own->layout.plan);
}

int program_set_refuse_gaps(struct program_set *own)
{
    struct group group;
    TRY(group_copy(&own->arena, &group, own->layout.plan->groups));
    TRY(counter_set_explain(&own->set, &own->arena, &group));
    return plan_refuse_gaps(own->layout.plan, 0, &group, true);
}

void program_set_close(struct program_set *own)
{
    counter_set_close(&own->set);
    plan_free(own->layout.plan);
    arena_release(&own->arena);
}

int program_set_switch(struct program_set *own, bool on)
{
    if (own->set.is_on == on)
        return error_set(EALREADY, "the counters are %s already", on ? "running" : "stopped");
    counter_set_switch(&own->set, ALL_GROUPS, on);
    return 0;
}

double program_set_nominal_hz(struct program_set *own)
{
    /* Measuring it again pays only when the time since the opening has doubled. */
    if ((clock_ticks() - own->opened.ticks) / 2 > own->calibrated.ticks - own->opened.ticks)
        own->calibrated = clock_instant();
    return clock_nominal_hz(own->opened, own->calibrated);
}

int program_set_new_result(struct program_set *own, struct cw_result **result)
{
    *result = result_new();
    struct run *run = *result ? result_add_run(*result) : NULL;
    if (!run || run_add_group(*result, run, own->layout.plan->groups) < 0 ||
        !run_add_section(*result, run, 0, NULL)) {
        result_free(*result);
        return error_no_memory();
    }
    run->machine.sockets = own->sockets;
    run->machine.nodes = own->nodes;
    run->nominal_hz = program_set_nominal_hz(own);
    return 0;
}
