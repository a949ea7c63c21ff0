/* From a request to a prepared plan and the description of the run. */
#include "counting/prepare.h"
#include "run/stages.h"
#include "support/text.h"

static bool is_pinned(const struct run_request *request)
{
    return request->command && request->placement && request->placement->cpus.count;
}

static const struct cpu_list *chosen_cpus(const struct run_request *request)
{
    return !request->cpus.count && is_pinned(request) ? &request->placement->cpus : &request->cpus;
}

static int make_plan(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct plan_request wanted = request->plan;
    if (!wanted.cpus && chosen_cpus(request)->count)
        wanted.cpus = chosen_cpus(request);
    unsigned flags = PREPARE_BASICS | (state->cpu_wide ? PREPARE_CPU_WIDE : 0) |
                     (request->units_elsewhere ? PREPARE_UNITS_ELSEWHERE : 0);
    if (request->cgroup_count && !request->system)
        flags |= PREPARE_CGROUPS;
    for (const struct observer *each = request->observers; each; each = each->next)
        flags |= (each->program_reads ? PREPARE_SELF_READING : 0) |
                 (each->needs_cpu_time ? PREPARE_CPU_TIME : 0);
    TRY(plan_prepare(request->catalog, &wanted, flags, &state->layout.plan));
    state->set.layout = &state->layout;
    state->progress.set = &state->set;
    return layout_make(&state->arena, state->layout.plan, &state->layout);
}

static const char *describe_counted(const struct run_state *state)
{
    const struct run_request *request = state->request;
    struct arena *arena = &state->progress.result->arena;
    const char *mode = request->plan.kernel ? "user and kernel mode" : "user mode";
    if (request->cgroup_count && !request->system)
        return arena_printf(arena, "the tasks of each cgroup, %s", mode);
    if (state->cpu_wide)
        return arena_printf(arena, "everything on the %s CPUs%s, %s",
                            chosen_cpus(request)->count ? "chosen"
                            : request->cgroup_count     ? "node's"
                                                        : "allowed",
                            request->cgroup_count ? ", and of that each cgroup's share" : "", mode);
    if (request->pid)
        return arena_printf(arena, "process %d with its threads and children, %s",
                            (int)request->pid, mode);
    return arena_printf(arena, "the program's process tree, %s", mode);
}

static int describe_memory(struct run_state *state)
{
    const struct run_request *request = state->request;
    const struct placement *placement = request->command ? request->placement : NULL;
    if (!placement || placement->memory_policy == MEMORY_POLICY_DEFAULT)
        return 0;
    const char *words =
        placement->memory_policy == MEMORY_POLICY_BIND ? "bound to" : "interleaved over";
    const char *separator = " ";
    for (size_t i = 0; words && i < request->machine->node_count; i++) {
        if (!idset_has(&placement->memory_nodes, request->machine->nodes[i].os_index))
            continue;
        words = arena_printf(&state->progress.result->arena, "%s%sM%zu", words, separator, i);
        separator = ", ";
    }
    state->progress.run->memory = words;
    return words ? 0 : error_no_memory();
}

/* A launcher, taskset or a cpuset may have bound us, and so a program that we do not pin. */
static int describe_inherited(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct idset mask = {0};
    if (!request->command || is_pinned(request))
        return 0;
    TRY(idset_add_affinity(&state->arena, &mask, 0));
    if (idset_count(&mask) >= idset_count(&request->machine->online))
        return 0;
    state->progress.run->inherited = idset_text(&state->progress.result->arena, &mask);
    return state->progress.run->inherited ? 0 : error_no_memory();
}

static int describe_run(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct cw_result *result = state->progress.result;
    struct run *run = state->progress.run = result_add_run(result);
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
    run->counted = describe_counted(state);
    if (!run->cpus.cpus || !run->counted || (expression && !run->expression))
        return error_no_memory();
    for (size_t i = 0; i < state->layout.plan->group_count; i++)
        TRY(run_add_group(result, run, &state->layout.plan->groups[i]));
    return 0;
}

/* Where the accounts fill every gap, nothing else would tell the user of the refusal. */
static int note_refusal(struct run_state *state)
{
    const struct gap *gap = plan_perf_refusal(state->layout.plan);
    if (!gap)
        return 0;
    return stage_add_notice(
        state, (struct notice){"perf-refused",
                               false,
                               gap->remedy ? "The totals come from wait4, as {reason}. {remedy}"
                                           : "The totals come from wait4, as {reason}.",
                               {{"reason", .word = gap->reason},
                                {gap->remedy ? "remedy" : NULL, .word = gap->remedy}}});
}

int stage_refuse_gaps(const struct run_state *state, const char *lead)
{
    const struct run *run = state->progress.run;
    for (size_t i = 0; i < run->group_count; i++) {
        int result = plan_refuse_gaps(state->layout.plan, i, &run->groups[i], false);
        if (result < 0)
            return error_prefix(result, "%s", lead);
    }
    return 0;
}

int stage_plan(struct run_state *state)
{
    const struct run_request *request = state->request;
    state->cpu_wide =
        request->system || request->cgroup_count || (!request->command && !request->pid);
    state->progress.paused = state->was_paused = request->paused || request->delay_ns;
    TRY(make_plan(state));
    TRY(describe_run(state));
    TRY(describe_inherited(state));
    TRY(describe_memory(state));
    TRY(note_refusal(state));
    return request->strict ? stage_refuse_gaps(state, "--strict") : 0;
}
