#include "regions/standalone.h"

#include <unistd.h>

#include "counting/prepare.h"
#include "machine/expression.h"
#include "regions/briefing.h"
#include "regions/whole_run.h"
#include "support/error.h"

/* What planning needs for a moment. */
struct planning {
    struct cw_machine *machine;
    struct catalog *catalog;
    struct cw_result described;
};

static int make_plan(struct planning *planning, const struct cw_marker_options *options,
                     const struct cpu_list *cpus, struct session *session)
{
    struct plan_request request = {
        .groups = options->groups, .cpus = cpus, .kernel = options->flags & CW_MARKER_KERNEL};
    while (request.groups && request.groups[request.group_count])
        request.group_count++;
    TRY(catalog_load(planning->machine, &planning->catalog));
    TRY(plan_prepare(planning->catalog, &request, PREPARE_BASICS | PREPARE_SELF_READING,
                     &session->layout.plan));
    session->owner = getpid();
    return layout_make(&session->arena, session->layout.plan, &session->layout);
}

static int make_ledger(struct planning *planning, struct session *session)
{
    const struct plan *plan = session->layout.plan;
    struct cw_result *result = &planning->described;
    struct run *run = result_add_run(result);
    if (!run)
        return error_no_memory();
    TRY(run_describe(result, run, planning->machine, catalog_cpu_name(planning->catalog), NULL));
    for (size_t i = 0; i < plan->group_count; i++)
        TRY(run_add_group(result, run, &plan->groups[i]));
    int descriptor = briefing_write(plan, &run->cpus, run, &session->map);
    TRY(descriptor);
    close(descriptor);
    return 0;
}

static int start_whole_run(struct session *session)
{
    struct counter_set *set = &session->shared;
    set->layout = &session->layout;
    set->leaves_room = true;
    size_t group = whole_run_share_work(set);
    /* Without /proc, the whole run has only what the marking threads count. */
    if (counter_set_add_process(set, getpid(), false) < 0)
        counter_set_close(set);
    TRY(counter_set_add_units(set));
    counter_set_switch(set, group, true);
    return 0;
}

/* Unless CPUs are named, no thread is moved out of the mask that the process had before any pin. */
static int set_up_pinning(struct session *session, const struct cpu_list *cpus, bool are_named)
{
    static struct arena kept;
    static struct idset first_mask;
    struct thread_pinning *pinning = &session->pinning;
    if (!first_mask.word_count)
        TRY(idset_add_affinity(&kept, &first_mask, 0));
    *pinning =
        (struct thread_pinning){*cpus, ARENA_NEW(&session->arena, unsigned, cpus->count), {0}};
    if (are_named)
        TRY(idset_add_list(&session->arena, &pinning->targets, cpus));
    else
        pinning->targets = first_mask;
    return pinning->occupants ? 0 : error_no_memory();
}

static int set_up(struct planning *planning, struct session *session,
                  const struct cw_marker_options *options)
{
    /* An earlier round or OpenMP may have pinned the caller, while its peers are free. */
    unsigned flags = options->cpus ? expression_needs(options->cpus) : 0;
    TRY(machine_load(NULL, flags | MACHINE_CACHES | MACHINE_WHOLE_CPUSET, &planning->machine));
    struct cpu_list cpus;
    TRY(expression_resolve(planning->machine, &session->arena,
                           options->cpus ? options->cpus : "N:", &cpus));
    if (options->flags & CW_MARKER_PIN)
        TRY(set_up_pinning(session, &cpus, options->cpus));
    TRY(make_plan(planning, options, &cpus, session));
    TRY(make_ledger(planning, session));
    return start_whole_run(session);
}

int standalone_open(struct session *session, const struct cw_marker_options *options)
{
    struct planning planning = {0};
    int status = set_up(&planning, session, options);
    arena_release(&planning.described.arena);
    if (planning.catalog)
        catalog_free(planning.catalog);
    if (planning.machine)
        machine_free(planning.machine);
    return status;
}
