/* From the last reading to a complete run: its totals and its notices. */
#include <math.h>

#include "analysis/symptoms.h"
#include "results/evaluate.h"
#include "run/sets.h"
#include "support/status.h"

static const double NOTABLE_SHARE_OUTSIDE = 0.005, NOTABLE_SHARE = 0.1, NOTABLE_SECONDS = 0.1;

static const struct gap never_on = {CW_STATUS_NOT_COUNTED, "counting was never switched on",
                                    "Write 'on' to the --control pipe, or shorten --delay."};

static double share_outside(const struct run_state *state)
{
    struct task_time time = counter_set_task_time(&state->set, state->latest);
    uint64_t outside_ns = growth(time.counted_ns, time.anywhere_ns);
    return outside_ns ? (double)outside_ns / (double)time.anywhere_ns : 0;
}

static double account_seconds(const struct run_state *state, uint64_t accounts)
{
    return (double)accounts_sum(&state->set.tree->accounts, accounts) / 1e9;
}

static int add_total(struct run_state *state, size_t group)
{
    struct progress *progress = &state->progress;
    struct section *section = run_add_section(progress->result, progress->run, group, NULL);
    if (!section)
        return error_no_memory();
    section->seconds = (double)state->on_time.before_ns / 1e9;
    /* CSV has no place for the warning that says more. */
    if (share_outside(state) >= NOTABLE_SHARE_OUTSIDE)
        section->note = "The program also ran on CPUs that were not counted.";
    return sets_add_rows(state, progress->result, section, state->end.ns);
}

/* Only the waiting that was seen counts here, so that no extrapolation can raise the warning. */
static int note_waiting(struct run_state *state)
{
    const struct run_request *request = state->request;
    struct run *run = state->progress.run;
    double waited = account_seconds(state, ACCOUNT_BIT(WAITING_NS));
    double used = account_seconds(state, CPU_TIME_ACCOUNTS);
    struct cpu_list cpus = {.count = idset_count(&request->machine->allowed)};
    if (run->pinned)
        TRY(cpu_list_distinct(&state->arena, &request->placement->cpus, &cpus));
    bool fills_cpus = used > (1 - NOTABLE_SHARE) * (double)cpus.count * run->seconds;
    if (waited && !fills_cpus)
        run->waiting_share = waited / fmax(run->seconds, used + waited);
    if (waited < NOTABLE_SECONDS || waited < NOTABLE_SHARE * used ||
        waited < NOTABLE_SHARE * run->seconds)
        return 0;
    /* It is told as the metric is: scaled for the threads that ended unseen. */
    double seen = used - (double)state->set.tree->unseen_ns / 1e9;
    if (seen > 0)
        waited *= used / seen;
    struct notice notice = {
        NOTICE_STARVED,
        true,
        "The run was starved: it waited about {waited} s for a CPU and ran for {used} s. Other "
        "work used its CPUs, or its threads shared some, so times and rates are off.",
        {{"waited", waited, .decimals = 2}, {"used", used, .decimals = 2}}};
    if (fills_cpus) {
        notice.code = "more-threads-than-cpus";
        notice.is_warning = false;
        notice.pattern = "The program had more busy threads than CPUs: they waited about {waited} "
                         "s for one and ran for {used} s.";
    }
    return stage_add_notice(state, notice);
}

static int note_accounts(struct run_state *state)
{
    double used = account_seconds(state, CPU_TIME_ACCOUNTS);
    double in_kernel = account_seconds(state, ACCOUNT_BIT(SYSTEM_NS));
    if (in_kernel >= NOTABLE_SECONDS && in_kernel >= NOTABLE_SHARE * used)
        TRY(stage_add_notice(
            state,
            (struct notice){"kernel-time",
                            false,
                            state->request->plan.kernel
                                ? "{percent}% of the CPU time was spent in the kernel."
                                : "{percent}% of the CPU time was spent in the kernel, where "
                                  "events count only with --kernel.",
                            {{"percent", 100 * in_kernel / used, .decimals = 1}}}));
    return note_waiting(state);
}

/* Whether the program's main thread, or one that the audit saw, ended with a CPU not chosen. */
static int ended_outside(struct run_state *state)
{
    const struct run *run = state->progress.run;
    struct idset chosen = {0}, masks = {0};
    TRY(idset_add_list(&state->arena, &chosen, &run->cpus));
    TRY(idset_add_affinity(&state->arena, &masks, subject_pid(&state->subject)));
    for (size_t i = 0; run->audit && i < run->audit->thread_count; i++)
        IDSET_FOR_EACH (cpu, &run->audit->threads[i].allowed)
            TRY(idset_add(&state->arena, &masks, (unsigned)cpu));
    IDSET_FOR_EACH (cpu, &masks)
        if (!idset_has(&chosen, (unsigned)cpu))
            return true;
    return false;
}

static const char *why_outside(struct run_state *state)
{
#define OUTSIDE                                                                                    \
    "{percent}% of the program's CPU time was spent outside the chosen CPUs, and is not counted. "
    if (state->request->pid)
        return OUTSIDE "Leave out -c, or move the process there with pin --pid.";
    if (!state->progress.run->pinned)
        return OUTSIDE "-C pins a program to the CPUs that it counts.";
    if (ended_outside(state) > 0)
        return OUTSIDE "It set its own affinity; --audit shows where threads ran.";
    if (state->progress.run->audit)
        return OUTSIDE
            "Its threads left them only for a while, as MPI_Init does to examine each CPU.";
    return OUTSIDE "A thread or child left them, perhaps only for a while, as MPI_Init does to "
                   "examine each CPU; --audit shows where threads ran.";
}

static int note_cpus(struct run_state *state)
{
    double outside = share_outside(state);
    if (outside >= NOTABLE_SHARE_OUTSIDE)
        TRY(stage_add_notice(state, (struct notice){"outside-cpus",
                                                    true,
                                                    why_outside(state),
                                                    {{"percent", 100 * outside, .decimals = 1}}}));
    struct idset changed = {0};
    for (size_t i = 0; i < state->set.part_count; i++) {
        const struct set_part *part = &state->set.parts[i];
        if (part->was_interrupted)
            TRY(idset_add(&state->arena, &changed, (unsigned)part->target.cpu));
        if (part->target.cpu != ANY_CPU && part_error(part) == -ENODEV)
            TRY(stage_add_notice(
                state,
                (struct notice){"cpu-offline",
                                true,
                                "CPU {cpu} went offline during the run, and its counts are lost.",
                                {{"cpu", .number = part->target.cpu}}}));
    }
    const char *cpus = idset_text(&state->arena, &changed);
    if (!cpus || !*cpus)
        return cpus ? 0 : error_no_memory();
    return stage_add_notice(state,
                            (struct notice){"cpus-changed",
                                            true,
                                            "These CPUs went offline or came online during the "
                                            "run, and were not counted just then: {cpus}.",
                                            {{"cpus", .word = cpus}}});
}

/* Else the thread that started a pool would pass for the one that does its work. */
static int note_attached_threads(struct run_state *state)
{
    const struct run *run = state->progress.run;
    const struct section *totals = &run->sections[run->section_count - 1];
    size_t threads = 0;
    for (size_t i = 0; i < totals->row_count; i++)
        threads += totals->rows[i].kind == SCOPE_THREAD;
    if (threads < 2)
        return 0;
    return stage_add_notice(
        state, (struct notice){"threads-include-later-ones",
                               .pattern = "A thread's values include the threads and processes "
                                          "that it started meanwhile. pin --pid PID --audit tells "
                                          "the names of a process's threads."});
}

static int add_notices(struct run_state *state)
{
    const struct process_tree *tree = state->set.tree;
    TRY(note_cpus(state));
    if (state->request->command)
        TRY(note_accounts(state));
    if (state->request->pid)
        TRY(note_attached_threads(state));
    if (tree && tree->has_children && tree->wanted & ACCOUNT_BIT(PEAK_BYTES))
        TRY(stage_add_notice(state, (struct notice){NOTICE_PEAK_OF_ONE,
                                                    .pattern = "Peak memory is that of the largest "
                                                               "of several processes."}));
    if (!state->was_paused)
        return 0;
    return stage_add_notice(
        state, (struct notice){"paused",
                               false,
                               "Counting was on for {on} s of {total} s; rates are over that time.",
                               {{"on", (double)state->on_time.before_ns / 1e9, .decimals = 3},
                                {"total", state->progress.run->seconds, .decimals = 3}}});
}

/* Scripts look for the cause of a missing total with its event, too. */
static void explain_events(struct run *run)
{
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++) {
        const struct group *group = &run->groups[it->group];
        for (size_t i = 0; !it->region && !it->is_interval && i < group->event_count; i++) {
            struct count total = section_total(it, i);
            if (total.gap && status_is_missing(total.status) && !group->events[i].gap.status &&
                !group->events[i].is_helper)
                group->events[i].gap = *total.gap;
        }
    }
}

int stage_conclude(struct run_state *state, const struct launch_outcome *outcome)
{
    struct run *run = state->progress.run;
    run->seconds = clock_seconds_between(state->start, state->end);
    run->nominal_hz = clock_nominal_hz(state->start, state->end);
    run->exit_status = outcome->status;
    run->signal = outcome->signal;
    if (state->subject.launch)
        TRY(launch_audit(state->subject.launch, &state->progress.result->arena, &run->audit));
    TRY(stage_check_time(state));
    if (!state->on_time.before_ns)
        counter_set_mark(&state->set, KINDS_ALL, &never_on);
    for (size_t i = 0; i < state->layout.group_count; i++)
        TRY(add_total(state, i));
    TRY(add_notices(state));
    state->progress.reading = state->latest;
    TRY(NOTIFY(state, ended));
    explain_events(run);
    return stage_check_faults(state);
}
