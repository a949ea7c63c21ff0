/*
 * The check on every run: what the kernel's accounting has and our counters lack was missed,
 * whatever the cause, and makes the counts partial.
 */
#include <limits.h>
#include <time.h>

#include "launch/image.h"
#include "results/evaluate.h"
#include "run/stages.h"
#include "sources/accounting.h"

static const struct gap privileged = {
    CW_STATUS_NOT_COUNTED, "the work was done by a program that is setuid or has capabilities",
    "Count its CPUs with --system."};
static const struct gap outliving = {
    CW_STATUS_PARTIAL, "the program left processes running, whose later work is left out",
    "Let it wait for them."};

static const uint64_t GRACE_NS = 250000000, GLANCE_NS = 2000000, LONGEST_TICK_NS = 10000000;

/* The accounts of a program that we started leave out the time before its exec already. */
static uint64_t accounted(const struct run_state *state, uint64_t accounts)
{
    return growth(state->request->command ? 0 : accounts_sum(&state->before, accounts),
                  accounts_sum(&state->set.tree->accounts, accounts));
}

static uint64_t accounted_cpu_ns(const struct run_state *state)
{
    return accounted(state, CPU_TIME_ACCOUNTS);
}

/* Runtimes leave helpers that end a moment after them, and do next to nothing more. */
static bool is_outlived(struct run_state *state)
{
    struct process_tree *tree = state->set.tree;
    uint64_t used_ns = accounted_cpu_ns(state), limit_ns = used_ns + used_ns / 20;
    uint64_t end_ns = clock_now_ns() + GRACE_NS;
    while (tree->has_survivors && accounted_cpu_ns(state) <= limit_ns && clock_now_ns() < end_ns) {
        nanosleep(&(struct timespec){.tv_nsec = (long)GLANCE_NS}, NULL);
        process_tree_look(tree);
    }
    return tree->has_survivors || accounted_cpu_ns(state) > limit_ns;
}

/*
 * The kernel charges a task from the moment that it is woken, while its CPU may still be leaving a
 * sleep state. Its events count only once it has been switched in.
 */
static uint64_t switching_ns(const struct run_state *state)
{
    enum { WAKING_NS = 100000, SWITCHING_NS = 5000 };
    return WAKING_NS * accounted(state, ACCOUNT_BIT(VOLUNTARY_SWITCHES)) +
           SWITCHING_NS * accounted(state, ACCOUNT_BIT(FORCED_SWITCHES));
}

/*
 * A task's events end before the kernel has taken it apart and freed its memory. What that costs on
 * this machine is judged by the program's own fork. A running process's accounts lag by a tick.
 */
static uint64_t tolerance_ns(const struct run_state *state, uint64_t used_ns)
{
    const struct process_tree *tree = state->set.tree;
    if (!state->request->command)
        return used_ns / 10 + (1 + state->set.part_count) * LONGEST_TICK_NS;
    uint64_t fork_ns = accounts_sum(&state->before, CPU_TIME_ACCOUNTS);
    uint64_t ending_ns =
        2 * fork_ns * tree->task_count + tree->accounts.values[ACCOUNT_PEAK_BYTES] / 4;
    return used_ns / 50 + 10 * fork_ns + sooner(ending_ns + 1, used_ns / 3 + 1);
}

static const struct gap *new_shortfall(struct run_state *state, const char *reason,
                                       const char *remedy)
{
    const struct gap gap = {CW_STATUS_PARTIAL, reason, remedy};
    return reason ? arena_copy(&state->progress.result->arena, &gap, 1, sizeof gap) : NULL;
}

static int check_cpu_time(struct run_state *state)
{
    struct task_time time = counter_set_task_time(&state->set, state->latest);
    uint64_t used_ns = accounted_cpu_ns(state);
    uint64_t unseen_ns = growth(time.anywhere_ns, used_ns);
    if (!time.is_known || unseen_ns <= tolerance_ns(state, used_ns) + switching_ns(state))
        return 0;
    double percent = 100 * (double)unseen_ns / (double)used_ns;
    const struct gap *gap = new_shortfall(
        state,
        arena_printf(&state->progress.result->arena,
                     "counters missed %.0f%% of the CPU time, as they do in a program that is "
                     "setuid or has capabilities",
                     percent),
        privileged.remedy);
    if (!gap)
        return error_no_memory();
    counter_set_mark(&state->set, KINDS_PERF, gap);
    return stage_add_notice(
        state, (struct notice){"unseen-time",
                               true,
                               "Counters saw only {seen} s of the program's {used} s of CPU time.",
                               {{"seen", (double)time.anywhere_ns / 1e9, .decimals = 3},
                                {"used", (double)used_ns / 1e9, .decimals = 3}}});
}

int stage_check_time(struct run_state *state)
{
    char *const *command = state->request->command;
    char path[PATH_MAX];
    if (state->cpu_wide)
        return 0;
    /* The kernel takes the events away from such a program at its exec. */
    if (command && image_find(command[0], path) && image_is_guarded(path))
        counter_set_mark(&state->set, KINDS_PERF, &privileged);
    else if (!state->was_paused)
        TRY(check_cpu_time(state));
    if (!command || !is_outlived(state))
        return 0;
    state->progress.outliving = &outliving;
    counter_set_mark(&state->set, KINDS_PERF | KINDS_ACCOUNTING, &outliving);
    return stage_add_notice(
        state, (struct notice){"outlived", true,
                               .pattern = "Some of the program's processes ran on "
                                          "after it, and were counted only until then."});
}

/* A count of user mode rightly lacks the faults that system calls take, so it has more leeway. */
static int check_fault_event(struct run_state *state, struct section *section,
                             const struct counter *counter)
{
    enum { FEW_FAULTS = 200 };
    struct count total = section_total(section, counter->event);
    uint64_t taken = accounts_sum(&state->set.tree->accounts, accounts_for(counter));
    uint64_t unseen = growth(total.value, taken);
    if (total.status != CW_STATUS_MEASURED ||
        unseen <= FEW_FAULTS + taken / (counter->kernel ? 20 : 5))
        return 0;
    const struct gap *gap = new_shortfall(
        state,
        arena_printf(&state->progress.result->arena,
                     "the kernel has %.0f more, which it took for the program, as in read() or "
                     "MAP_POPULATE",
                     (double)unseen),
        counter->kernel ? NULL : "--kernel counts some of them.");
    if (!gap)
        return error_no_memory();
    return section_add_shortfall(state->progress.result, state->progress.run, section,
                                 counter->event, gap);
}

int stage_check_faults(struct run_state *state)
{
    const struct plan *plan = state->layout.plan;
    struct run *run = state->progress.run;
    struct task_time time = counter_set_task_time(&state->set, state->latest);
    /* Only a count of all the time and all the CPUs can be compared. */
    if (!state->request->command || state->was_paused || plan->group_count > 1 || !time.is_known ||
        time.counted_ns < time.anywhere_ns - time.anywhere_ns / 1000)
        return 0;
    struct section *whole = run->sections;
    while (whole->is_interval)
        whole++;
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        for (size_t i = 0; batch->kind == BATCH_SOFTWARE && i < batch->counter_count; i++)
            if (accounts_for(&batch->counters[i]) & FAULT_ACCOUNTS)
                TRY(check_fault_event(state, whole, &batch->counters[i]));
    return 0;
}
