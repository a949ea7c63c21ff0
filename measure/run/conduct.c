/* While the subject runs: turns of groups, intervals of a timeline, pauses, commands. */
#include <poll.h>

#include "run/sets.h"
#include "support/error.h"

static const uint64_t DEFAULT_TURN_NS = 100000000;
/* How often a run of cgroups that has no intervals looks after its CPUs. */
static const uint64_t TENDING_NS = 10000000000;

/* Times are on the monotonic clock; 0 is never. */
struct schedule {
    uint64_t resume_ns, turn_ns, interval_ns, tending_ns;
    bool warned_of_command;
};

/* The next beat after now. One that was missed is left out, and the beat keeps its phase. */
static uint64_t next_beat(uint64_t beat_ns, uint64_t period_ns, uint64_t now_ns)
{
    return beat_ns > now_ns ? beat_ns : beat_ns + ((now_ns - beat_ns) / period_ns + 1) * period_ns;
}

static uint64_t turn_length_ns(const struct run_request *request)
{
    if (request->rotation_ns)
        return request->rotation_ns;
    return request->interval_ns ? request->interval_ns : DEFAULT_TURN_NS;
}

static void switch_counting(struct run_state *state, bool on, uint64_t now_ns)
{
    stopwatch_switch(&state->on_time, on, now_ns);
    sets_switch(state, on);
}

static void set_paused(struct run_state *state, bool paused)
{
    if (paused == state->progress.paused)
        return;
    state->progress.paused = paused;
    state->was_paused = true;
    switch_counting(state, !paused, clock_now_ns());
    NOTIFY(state, switched);
}

/* The latest reading starts the next interval. */
static void mark(struct run_state *state, uint64_t now_ns)
{
    sets_mark(state);
    state->marked_on_ns = stopwatch_ns(&state->on_time, now_ns);
}

static int show_interval(struct run_state *state, const struct section *interval)
{
    for (struct observer *each = state->request->observers; each; each = each->next)
        if (each->interval)
            TRY(each->interval(each, &state->progress, interval));
    return 0;
}

/* In seconds since 1970. The clock is asked each time, since it may have been set. */
static double wall_clock_at(uint64_t moment_ns)
{
    uint64_t microseconds = (clock_read_ns(CLOCK_REALTIME) - (clock_now_ns() - moment_ns)) / 1000;
    return (double)microseconds / 1e6;
}

/* From the mark to the latest reading. An interval that was all pause is left out. */
static int end_interval(struct run_state *state, uint64_t now_ns)
{
    struct progress *progress = &state->progress;
    uint64_t on_ns = stopwatch_ns(&state->on_time, now_ns) - state->marked_on_ns;
    if (!on_ns)
        return 0;
    struct cw_result scratch = {0}, *store = &scratch;
    struct section passing, *interval = &passing;
    if (state->request->keep_intervals) {
        store = progress->result;
        if (!(interval = run_add_section(store, progress->run, progress->group, NULL)))
            return error_no_memory();
    }
    *interval = (struct section){.group = progress->group,
                                 .is_interval = true,
                                 .end_time = (double)(now_ns - state->start.ns) / 1e9,
                                 .seconds = (double)on_ns / 1e9,
                                 .wall_clock = wall_clock_at(now_ns)};
    progress->run->nominal_hz = clock_nominal_hz(state->start, clock_instant());
    int result = sets_add_rows(state, store, interval, now_ns);
    mark(state, now_ns);
    if (result >= 0)
        result = show_interval(state, interval);
    arena_release(&scratch.arena);
    return result;
}

/* Reads all, ends the interval if there is one, and sees to the CPUs and cgroups that changed. */
static int take_stock(struct run_state *state, const struct schedule *schedule, uint64_t now_ns)
{
    struct arena scratch = {0};
    struct idset changed = {0};
    sets_read(state);
    int result = sets_check_cpus(state, &scratch, &changed);
    if (result >= 0 && schedule->interval_ns)
        result = end_interval(state, now_ns);
    if (result >= 0)
        result = sets_tend(state, &changed);
    arena_release(&scratch);
    return result;
}

static void next_turn(struct run_state *state, const struct schedule *schedule)
{
    sets_pass_turn(state, (state->progress.group + 1) % state->layout.group_count);
    if (schedule->interval_ns) {
        uint64_t now = clock_now_ns();
        sets_read(state);
        mark(state, now);
    }
}

static bool is_due(uint64_t time_ns, uint64_t now_ns)
{
    return time_ns && time_ns <= now_ns;
}

static int keep_schedule(struct run_state *state, struct schedule *schedule)
{
    const struct run_request *request = state->request;
    uint64_t now = clock_now_ns();
    /* In a timeline, groups change between intervals only. */
    bool may_turn = !schedule->interval_ns;
    if (is_due(schedule->interval_ns, now)) {
        schedule->interval_ns = next_beat(schedule->interval_ns, request->interval_ns, now);
        may_turn = true;
        TRY(take_stock(state, schedule, now));
    }
    if (is_due(schedule->tending_ns, now)) {
        schedule->tending_ns = next_beat(schedule->tending_ns, TENDING_NS, now);
        TRY(take_stock(state, schedule, now));
    }
    if (may_turn && is_due(schedule->turn_ns, now)) {
        schedule->turn_ns = next_beat(schedule->turn_ns, turn_length_ns(request), now);
        if (!state->progress.paused)
            next_turn(state, schedule);
    }
    if (is_due(schedule->resume_ns, now)) {
        schedule->resume_ns = 0;
        set_paused(state, false);
    }
    counter_set_refresh(&state->set, state->latest);
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        counter_set_refresh(&cgroup->set, cgroup->latest);
    return 0;
}

static int obey(struct run_state *state, struct schedule *schedule, enum command command)
{
    switch (command) {
    case COMMAND_ON:
    case COMMAND_OFF:
        schedule->resume_ns = 0;
        set_paused(state, command == COMMAND_OFF);
        return 0;
    case COMMAND_YIELD:
    case COMMAND_RECLAIM:
        sets_yield(state, state->control.borrower_count);
        return 0;
    case COMMAND_REOPEN:
        return NOTIFY(state, reopen);
    default:
        if (schedule->warned_of_command)
            return 0;
        schedule->warned_of_command = true;
        if (command == COMMAND_TOO_MANY)
            return stage_add_notice(
                state, (struct notice){"too-many-yields",
                                       true,
                                       "The control command '{command}' was ignored, since {most} "
                                       "names have yielded already; 'reclaim' drops them.",
                                       {{"command", .word = state->control.line},
                                        {"most", .number = MOST_BORROWERS}}});
        return stage_add_notice(
            state, (struct notice){"unknown-command",
                                   true,
                                   "The control command '{command}' was ignored; there are 'on', "
                                   "'off', 'yield', 'reclaim' and 'reopen'.",
                                   {{"command", .word = state->control.line}}});
    }
}

static int take_input(struct run_state *state, struct schedule *schedule)
{
    struct progress *progress = &state->progress;
    TRY(sets_update_cgroups(state));
    for (enum command command; (command = control_next(&state->control));) {
        /* Whoever has the answer knows that the cgroups that they made before are counted. */
        TRY(sets_update_cgroups(state));
        TRY(obey(state, schedule, command));
        control_answer(&state->control, command);
    }
    for (struct observer *each = state->request->observers; each; each = each->next)
        if (each->readable && poll(&(struct pollfd){each->descriptor, POLLIN, 0}, 1, 0) > 0)
            TRY(each->readable(each, progress));
    return 0;
}

static struct schedule first_schedule(const struct run_state *state)
{
    const struct run_request *request = state->request;
    uint64_t start = state->start.ns;
    return (struct schedule){
        .resume_ns = request->delay_ns ? start + request->delay_ns : 0,
        .turn_ns = state->set.takes_turns ? start + turn_length_ns(request) : 0,
        .interval_ns = request->interval_ns ? start + request->interval_ns : 0,
        .tending_ns = state->set.follows_cpus && !request->interval_ns ? start + TENDING_NS : 0,
    };
}

static uint64_t next_deadline(const struct run_state *state, const struct schedule *schedule)
{
    uint64_t due_ns = sooner(schedule->tending_ns, counter_set_due_ns(&state->set));
    FOR_EACH_CGROUP (cgroup, &state->cgroups)
        due_ns = sooner(due_ns, counter_set_due_ns(&cgroup->set));
    return sooner(sooner(schedule->resume_ns, due_ns),
                  schedule->interval_ns ? schedule->interval_ns : schedule->turn_ns);
}

/* A failure on the way, such as a closed pipe, ends the timeline and spares the program. */
static int note_failure(struct run_state *state, struct schedule *schedule)
{
    schedule->interval_ns = 0;
    if (state->troubled)
        return 0;
    state->troubled = true;
    return stage_add_notice(state, (struct notice){"failure-during-run",
                                                   true,
                                                   "During the run: {error}.",
                                                   {{"error", .word = cw_last_error()}}});
}

static int attend(struct run_state *state, struct launch_outcome *outcome)
{
    struct schedule schedule = first_schedule(state);
    for (int event; (event = subject_wait(&state->subject, next_deadline(state, &schedule),
                                          outcome)) != LAUNCH_ENDED;) {
        TRY(event);
        if (event == LAUNCH_SIGNALLED && state->request->command)
            process_tree_reap(state->set.tree);
        else if (event == LAUNCH_SIGNALLED)
            NOTIFY(state, reopen);
        if ((event != LAUNCH_READABLE || take_input(state, &schedule) >= 0) &&
            keep_schedule(state, &schedule) >= 0)
            continue;
        note_failure(state, &schedule);
        if (!state->request->command)
            break;
    }
    state->end = clock_instant();
    if (state->request->command)
        process_tree_end(state->set.tree, &outcome->usage);
    else if (state->request->pid)
        process_tree_look(state->set.tree);
    if (!state->progress.paused)
        switch_counting(state, false, state->end.ns);
    if (state->set.is_yielding)
        stopwatch_switch(&state->yield_time, false, state->end.ns);
    return take_stock(state, &schedule, state->end.ns) < 0 ? note_failure(state, &schedule) : 0;
}

int stage_conduct(struct run_state *state, struct launch_outcome *outcome)
{
    struct sigaction old_action;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &old_action);
    if (state->request->command)
        process_tree_hold(state->set.tree);
    state->start = clock_instant();
    if (!state->progress.paused)
        switch_counting(state, true, state->start.ns);
    if (state->request->pid) {
        process_tree_want(state->set.tree, SWITCH_ACCOUNTS); /* for the check of CPU time */
        process_tree_look(state->set.tree);
        state->before = state->set.tree->accounts;
    }
    int result = subject_start(&state->subject, state->start.ns, outcome);
    if (result >= 0 && state->request->command) {
        process_tree_begin(state->set.tree, &outcome->usage);
        state->before = state->set.tree->before_exec;
    }
    if (result >= 0)
        result = attend(state, outcome);
    sigaction(SIGPIPE, &old_action, NULL);
    return result;
}
