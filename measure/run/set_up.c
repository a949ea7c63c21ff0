/* From a plan to open counters and a program that is ready to start. */
#include "counting/rows.h"
#include "run/stages.h"
#include "support/error.h"

/*
 * Each new thread gets a copy of every event of every CPU. With a thread for each CPU, this many
 * copies take about 80 MB of kernel memory.
 */
enum { AFFORDABLE_COPIES = 65536 };

static int add_variables(struct arena *arena, const char ***all, size_t *count,
                         const char *const *variables)
{
    for (; variables && *variables; variables++)
        TRY(ARENA_PUSH(arena, *all, *count, *variables));
    return 0;
}

static int prepare_subject(struct run_state *state)
{
    const struct run_request *request = state->request;
    const char **variables = NULL;
    const char *const *preload = NULL;
    size_t count = 0;
    TRY(add_variables(&state->arena, &variables, &count, request->variables));
    for (const struct observer *each = request->observers; each; each = each->next) {
        TRY(add_variables(&state->arena, &variables, &count, each->variables));
        preload = each->preload ? each->preload : preload;
    }
    if (!ARENA_APPEND(&state->arena, variables, count))
        return error_no_memory();
    TRY(subject_prepare(&state->subject, request, variables, preload));
    state->progress.pid = subject_pid(&state->subject);
    for (const struct observer *each = request->observers; each; each = each->next)
        if (each->readable)
            TRY(subject_watch(&state->subject, each->descriptor));
    return request->control ? subject_watch(&state->subject, state->control.commands) : 0;
}

static size_t events_per_cpu(const struct plan *plan, unsigned cpu)
{
    size_t count = 1;
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        if ((batch->kind == BATCH_CORE || batch->kind == BATCH_SOFTWARE) && !batch->gap.status &&
            (!idset_count(&batch->cpus) || idset_has(&batch->cpus, cpu)))
            count += batch->counter_count;
    return count;
}

static bool covers_allowed(const struct cw_machine *machine, const struct cpu_list *cpus)
{
    size_t covered = 0;
    for (size_t i = 0; i < cpus->count; i++)
        covered += idset_has(&machine->allowed, cpus->cpus[i]);
    return covered == idset_count(&machine->allowed);
}

/* One set of events for all CPUs gives the same total, if the tasks keep to the chosen ones. */
static int prefer_totals(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct counter_set *set = &state->set;
    size_t cpus = set->cpus.count;
    bool confined =
        request->command && (!request->cpus.count || covers_allowed(request->machine, &set->cpus));
    bool is_costly = cpus && cpus * cpus * events_per_cpu(state->layout.plan, *set->cpus.cpus) >
                                 AFFORDABLE_COPIES;
    if (!confined || state->cpu_wide || set->sampling ||
        (request->rows == ROWS_PER_CPU && !set->left_out) ||
        (request->rows != ROWS_TOTALS && !is_costly))
        return 0;
    set->cpus.count = 0;
    if (set->breakdown != BY_CPU)
        return 0;
    return stage_add_notice(
        state,
        (struct notice){"totals-only",
                        false,
                        "Only totals were counted, since events for each of {cpus} CPUs would "
                        "slow the start of every thread. --per-cpu counts them anyway.",
                        {{"cpus", .number = (double)cpus}}});
}

/* A cgroup may run where we may not. Offline CPUs get a part too, for when they come online. */
static int choose_all_cpus(struct run_state *state)
{
    const struct cw_machine *machine = state->request->machine;
    bool is_confined = idset_count(&machine->allowed) < idset_count(&machine->online);
    if (is_confined && !state->request->cgroup_count)
        return idset_to_list(&state->arena, &machine->allowed, &state->set.cpus);
    struct idset cpus = {0};
    IDSET_FOR_EACH (cpu, &machine->online)
        TRY(idset_add(&state->arena, &cpus, (unsigned)cpu));
    IDSET_FOR_EACH (cpu, &machine->offline)
        TRY(idset_add(&state->arena, &cpus, (unsigned)cpu));
    return idset_to_list(&state->arena, &cpus, &state->set.cpus);
}

static int choose_rows(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct counter_set *set = &state->set;
    set->cpus = state->progress.run->cpus;
    set->has_boxes = request->boxes;
    set->is_timed = true;
    set->takes_turns = state->layout.group_count > 1 && state->progress.group == 0;
    set->follows_cpus = state->cpu_wide && (request->interval_ns || request->cgroup_count);
    /* The CPUs then keep only their clocks, which tell when one goes offline. */
    if (request->cgroup_count && !request->system)
        set->left_out = KINDS_PERF;
    if (request->rows == ROWS_TOTALS || set->left_out)
        set->breakdown = BY_NOTHING;
    else if (request->rows == ROWS_PER_CPU || set->cpus.count)
        set->breakdown = BY_CPU;
    else if (request->pid)
        set->breakdown = BY_THREAD;
    if (!set->cpus.count && set->follows_cpus)
        TRY(choose_all_cpus(state));
    if (!set->cpus.count && (state->cpu_wide || set->breakdown == BY_CPU))
        TRY(idset_to_list(&state->arena, &request->machine->allowed, &set->cpus));
    if (!set->cpus.count && set->sampling)
        TRY(idset_to_list(&state->arena, request_reach(request), &set->cpus));
    TRY(cpu_list_distinct(&state->arena, &set->cpus, &set->cpus));
    return prefer_totals(state);
}

static int open_counters(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct counter_set *set = &state->set;
    struct target program = {state->progress.pid, .inherit = true,
                             .starts_at_exec = !state->progress.paused};
    TRY(choose_rows(state));
    if (state->cpu_wide)
        TRY(counter_set_add_cpus(set));
    else if (request->command)
        TRY(counter_set_add_task(set, program));
    else
        TRY(counter_set_add_process(set, request->pid, true));
    if (request->command)
        TRY(counter_set_add_accounts(set, (struct target){program.task, .starts_at_exec = true}));
    TRY(counter_set_add_units(set));
    state->marked = counter_set_new_reading(set);
    state->latest = counter_set_new_reading(set);
    if (!state->marked || !state->latest)
        return error_no_memory();
    return counter_set_explain(set, &state->progress.result->arena, state->progress.run->groups);
}

static int open_cgroups(struct run_state *state)
{
    TRY(cgroups_open(&state->cgroups, &state->progress));
    int changes = state->cgroups.finder.changes;
    return changes < 0 ? 0 : subject_watch(&state->subject, changes);
}

/* The cgroups may be yet to come, so the plan has to tell for them. */
static bool counts_anything(const struct run_state *state)
{
    const struct plan *plan = state->layout.plan;
    for (size_t i = 0; state->request->cgroup_count && i < plan->batch_count; i++)
        if (!plan->batches[i].gap.status && plan->batches[i].kind != BATCH_SENSOR)
            return true;
    return counter_set_counts_anything(&state->set);
}

static int refuse_empty_run(struct run_state *state)
{
    int result = stage_refuse_gaps(state, "there is nothing to measure");
    if (result != -EACCES || !state->cpu_wide || state->request->cgroup_count)
        return result;
    const char *refusal = arena_strdup(&state->arena, cw_last_error());
    if (!refusal)
        return error_no_memory();
    return error_set(EACCES, "%s\nWithout that, measure -g SYSTEM shows how busy the CPUs are.",
                     refusal);
}

int stage_set_up(struct run_state *state)
{
    const struct run_request *request = state->request;
    TRY(NOTIFY(state, planned));
    TRY(prepare_subject(state));
    TRY(open_counters(state));
    if (request->cgroup_count)
        TRY(open_cgroups(state));
    if (!request->command && !counts_anything(state))
        TRY(refuse_empty_run(state));
    if (request->strict)
        TRY(stage_refuse_gaps(state, "--strict"));
    return NOTIFY(state, starting);
}
