/* From a request to a probed plan and the description of the run. */
#include <linux/perf_event.h>
#include <string.h>

#include "counting/probe.h"
#include "counting/usage.h"
#include "run/session.h"
#include "support/error.h"
#include "support/status.h"
#include "support/text.h"

static const char WAIT4_NOTE[] = "from wait4: the whole program on any CPU, kernel mode included";

static bool is_pinned(const struct run_request *request)
{
    return request->command && request->placement && request->placement->cpus.count;
}

static const struct cpu_list *chosen_cpus(const struct run_request *request)
{
    return !request->cpus.count && is_pinned(request) ? &request->placement->cpus : &request->cpus;
}

/* A pause needs counts of a part of the run, which wait4 cannot give. */
static bool usage_applies(const struct session *session)
{
    const struct run_request *request = session->request;
    return request->command && !session->cpu_wide && !session->delegated && !request->paused &&
           !request->delay_ns && !request->control;
}

static void drop_units(struct plan *plan)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        for (size_t j = 0; batch->kind == BATCH_SHARED && j < batch->counter_count; j++)
            plan->groups[batch->group].events[batch->counters[j].event].gap =
                (struct gap){CW_STATUS_NOT_COUNTED,
                             "only the first rank on a host counts its shared units", NULL};
        if (batch->kind != BATCH_SHARED)
            plan->batches[kept++] = *batch;
    }
    plan->batch_count = kept;
}

static int make_plan(struct session *session)
{
    const struct run_request *request = session->request;
    struct plan_request wanted = request->plan;
    if (!wanted.cpus && chosen_cpus(request)->count)
        wanted.cpus = chosen_cpus(request);
    TRY(plan_make(request->catalog, &wanted, &session->progress.plan));
    struct plan *plan = session->progress.plan;
    if (request->units_elsewhere)
        drop_units(plan);
    TRY(plan_probe(plan, session->cpu_wide));
    int added = plan_add_basics(plan, wanted.kernel);
    TRY(added > 0 ? plan_probe(plan, session->cpu_wide) : added);
    if (session->cpu_wide)
        TRY(plan_disown_cpu_time(plan));
    if (session->delegated)
        plan_fill_gaps_by_usage(plan, "from getrusage: kernel mode included");
    else if (session->uses_usage && request->interval_ns)
        plan_note_usage(plan, WAIT4_NOTE); /* the intervals keep their gaps */
    else if (session->uses_usage)
        plan_fill_gaps_by_usage(plan, WAIT4_NOTE);
    session->had_turn = ARENA_NEW(&session->arena, bool, plan->group_count);
    return session->had_turn ? 0 : error_no_memory();
}

static const char *describe_counted(const struct session *session)
{
    const struct run_request *request = session->request;
    struct arena *arena = &session->progress.result->arena;
    const char *mode = request->plan.kernel ? "user and kernel mode" : "user mode";
    if (session->cpu_wide)
        return arena_printf(arena, "everything on the %s CPUs, %s",
                            chosen_cpus(request)->count ? "chosen" : "allowed", mode);
    if (request->pid)
        return arena_printf(arena, "process %d with its threads and new children, %s",
                            (int)request->pid, mode);
    return arena_printf(arena, "the program's process tree, %s", mode);
}

static int describe_memory(struct session *session)
{
    const struct run_request *request = session->request;
    const struct placement *placement = request->command ? request->placement : NULL;
    if (!placement || placement->memory_policy == MEMORY_POLICY_DEFAULT)
        return 0;
    const char *words =
        placement->memory_policy == MEMORY_POLICY_BIND ? "bound to" : "interleaved over";
    const char *separator = " ";
    for (size_t i = 0; words && i < request->machine->node_count; i++) {
        if (!idset_has(&placement->memory_nodes, request->machine->nodes[i].os_index))
            continue;
        words = arena_printf(&session->progress.result->arena, "%s%sM%zu", words, separator, i);
        separator = ", ";
    }
    session->progress.run->memory = words;
    return words ? 0 : error_no_memory();
}

static bool has_group(const struct run *run, const char *name)
{
    for (size_t i = 0; i < run->group_count; i++)
        if (strcmp(run->groups[i].name, name) == 0)
            return true;
    return false;
}

int engine_add_group(struct cw_result *result, struct run *run, const struct group *group)
{
    struct group named = *group;
    for (unsigned number = 2; named.name && has_group(run, named.name); number++)
        named.name = arena_printf(&result->arena, "%s-%u", group->name, number);
    return named.name ? run_add_group(result, run, &named) : error_no_memory();
}

static int describe_run(struct session *session)
{
    const struct run_request *request = session->request;
    struct cw_result *result = session->progress.result;
    struct run *run = session->progress.run = result_add_run(result);
    if (!run)
        return error_no_memory();
    TRY(run_describe(result, run, request->machine, catalog_cpu_name(request->catalog),
                     request->command));
    const struct cpu_list *cpus = chosen_cpus(request);
    const char *expression =
        cpus == &request->cpus ? request->expression : request->placement->expression;
    run->expression = expression ? text_printable(&result->arena, expression) : NULL;
    run->cpus.count = cpus->count;
    run->cpus.cpus = arena_copy(&result->arena, cpus->cpus, cpus->count, sizeof *cpus->cpus);
    run->pinned = is_pinned(request);
    run->counted = describe_counted(session);
    if (!run->cpus.cpus || !run->counted || (expression && !run->expression))
        return error_no_memory();
    for (size_t i = 0; i < session->progress.plan->group_count; i++)
        TRY(engine_add_group(result, run, &session->progress.plan->groups[i]));
    return 0;
}

/* Where wait4 fills every gap, nothing else would tell the user that perf_event was refused. */
static int note_refusal(struct session *session)
{
    const struct plan *plan = session->progress.plan;
    const struct gap *gap = NULL;
    for (size_t i = 0; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        if (batch->kind == BATCH_SOFTWARE && !batch->gap.status)
            return 0;
        if (batch->kind == BATCH_SOFTWARE && !gap &&
            batch->counters[0].config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
            plan_usage_counter(plan, batch->group, batch->counters[0].event))
            gap = &batch->gap;
    }
    if (!gap || !(session->uses_usage || session->delegated))
        return 0;
    return run_add_sentence(session->progress.result, session->progress.run, false,
                            "The totals come from %s, as %s. %s",
                            session->delegated ? "getrusage" : "wait4", gap->reason,
                            gap->remedy ? gap->remedy : "");
}

struct named_gap {
    const char *name;
    const struct gap *gap;
};

/* A denial goes first, since the user can have it lifted. */
static void offer_gap(struct named_gap *first, const char *name, const struct gap *gap)
{
    if (status_is_refusal(gap->status) && (!first->gap || (gap->status == CW_STATUS_DENIED &&
                                                           first->gap->status != CW_STATUS_DENIED)))
        *first = (struct named_gap){name, gap};
}

int run_refuse_gaps(const struct run *run, const char *lead)
{
    struct named_gap first = {0};
    for (const struct group *group = run->groups; group < run->groups + run->group_count; group++) {
        for (size_t i = 0; i < group->event_count; i++)
            offer_gap(&first, group->events[i].name, &group->events[i].gap);
        for (size_t i = 0; i < group->quantity_count; i++)
            offer_gap(&first, group->quantities[i].name, &group->quantities[i].gap);
    }
    if (!first.gap)
        return 0;
    const char *remedy = first.gap->remedy;
    return error_set(first.gap->status == CW_STATUS_DENIED ? EACCES : ENOTSUP,
                     "%s: %s cannot be counted, as %s.%s%s", lead, first.name, first.gap->reason,
                     remedy ? " " : "", remedy ? remedy : "");
}

int session_plan(struct session *session)
{
    const struct run_request *request = session->request;
    session->cpu_wide = request->system || (!request->command && !request->pid);
    for (const struct observer *each = request->observers; each; each = each->next)
        session->delegated |= each->counts;
    session->uses_usage = usage_applies(session);
    session->progress.paused = session->was_paused = request->paused || request->delay_ns;
    TRY(make_plan(session));
    TRY(describe_run(session));
    TRY(describe_memory(session));
    TRY(note_refusal(session));
    return request->strict ? run_refuse_gaps(session->progress.run, "--strict") : 0;
}
