/* While the subject runs: turns of groups, intervals of a timeline, pauses. */
#include <poll.h>

#include "run/session.h"
#include "support/error.h"

static const uint64_t DEFAULT_TURN_NS = 100000000, TOP_DOWN_READ_NS = 2000000000;

/* Times are on the monotonic clock; 0 is never. */
struct schedule {
    uint64_t resume_ns, turn_ns, interval_ns, refresh_ns;
    uint64_t marked_on_ns; /* how long counting had been on at the start of the interval */
    bool warned_of_command;
};

static uint64_t time_on_ns(const struct session *session, uint64_t now_ns)
{
    return session->on_before_ns + (session->on_since_ns ? now_ns - session->on_since_ns : 0);
}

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

static void switch_counting(struct session *session, bool on, uint64_t now_ns, bool exec_does_it)
{
    session->on_before_ns = time_on_ns(session, now_ns);
    session->on_since_ns = on ? now_ns : 0;
    session->had_turn[session->progress.group] |= on;
    tally_switch(&session->tally, session->progress.group, on, exec_does_it);
}

static int set_paused(struct session *session, bool paused)
{
    if (paused == session->progress.paused)
        return 0;
    session->progress.paused = paused;
    session->was_paused = true;
    switch_counting(session, !paused, clock_now_ns(), false);
    return NOTIFY(session, switched);
}

static int show_interval(struct session *session, const struct section *interval)
{
    for (struct observer *each = session->request->observers; each; each = each->next)
        if (each->interval)
            TRY(each->interval(each, &session->progress, interval));
    return 0;
}

/* From the mark to the latest reading. An interval that was all pause is left out. */
static int end_interval(struct session *session, struct schedule *schedule, uint64_t now_ns)
{
    struct progress *progress = &session->progress;
    uint64_t on_ns = time_on_ns(session, now_ns) - schedule->marked_on_ns;
    schedule->marked_on_ns += on_ns;
    if (!on_ns || session->delegated)
        return 0;
    struct cw_result scratch = {0}, *store = &scratch;
    struct section passing, *interval = &passing;
    if (session->request->keep_intervals) {
        store = progress->result;
        if (!(interval = run_add_section(store, progress->run, progress->group, NULL)))
            return error_no_memory();
    }
    *interval = (struct section){.group = progress->group,
                                 .is_interval = true,
                                 .end_time = (double)(now_ns - session->start.ns) / 1e9,
                                 .seconds = (double)on_ns / 1e9};
    progress->run->nominal_hz = clock_nominal_hz(session->start, clock_instant());
    int result = session_fill(session, store, interval, NULL);
    tally_mark(&session->tally);
    if (result >= 0)
        result = session_share_gaps(session);
    if (result >= 0)
        result = show_interval(session, interval);
    arena_release(&scratch.arena);
    return result;
}

static int next_turn(struct session *session, struct schedule *schedule)
{
    struct progress *progress = &session->progress;
    size_t next = (progress->group + 1) % progress->plan->group_count;
    tally_rotate(&session->tally, progress->group, next);
    progress->group = next;
    session->had_turn[next] = true;
    if (schedule->interval_ns) {
        schedule->marked_on_ns = time_on_ns(session, clock_now_ns());
        tally_read(&session->tally);
        tally_mark(&session->tally);
    }
    return NOTIFY(session, switched);
}

static bool is_due(uint64_t time_ns, uint64_t now_ns)
{
    return time_ns && time_ns <= now_ns;
}

static int keep_schedule(struct session *session, struct schedule *schedule)
{
    const struct run_request *request = session->request;
    uint64_t now = clock_now_ns();
    /* In a timeline, groups change between intervals only. */
    bool may_turn = !schedule->interval_ns;
    if (is_due(schedule->interval_ns, now) || is_due(schedule->refresh_ns, now)) {
        tally_read(&session->tally);
        schedule->refresh_ns = schedule->refresh_ns ? now + TOP_DOWN_READ_NS : 0;
    }
    if (is_due(schedule->interval_ns, now)) {
        schedule->interval_ns = next_beat(schedule->interval_ns, request->interval_ns, now);
        may_turn = true;
        TRY(end_interval(session, schedule, now));
    }
    if (may_turn && is_due(schedule->turn_ns, now)) {
        schedule->turn_ns = next_beat(schedule->turn_ns, turn_length_ns(request), now);
        if (!session->progress.paused)
            TRY(next_turn(session, schedule));
    }
    if (!is_due(schedule->resume_ns, now))
        return 0;
    schedule->resume_ns = 0;
    return set_paused(session, false);
}

static int take_input(struct session *session, struct schedule *schedule)
{
    struct progress *progress = &session->progress;
    for (enum command command; (command = control_next(&session->control));) {
        if (command != COMMAND_UNKNOWN) {
            schedule->resume_ns = 0;
            TRY(set_paused(session, command == COMMAND_OFF));
        } else if (!schedule->warned_of_command) {
            schedule->warned_of_command = true;
            TRY(run_add_sentence(progress->result, progress->run, true,
                                 "The control command '%s' was ignored; there are 'on' and 'off'.",
                                 session->control.line));
        }
        control_answer(&session->control, command);
    }
    for (struct observer *each = session->request->observers; each; each = each->next)
        if (each->readable && poll(&(struct pollfd){each->descriptor, POLLIN, 0}, 1, 0) > 0)
            TRY(each->readable(each, progress));
    return 0;
}

static struct schedule first_schedule(const struct session *session)
{
    const struct run_request *request = session->request;
    const struct plan *plan = session->progress.plan;
    uint64_t start = session->start.ns;
    struct schedule schedule = {
        .resume_ns = request->delay_ns ? start + request->delay_ns : 0,
        .turn_ns = plan->group_count > 1 ? start + turn_length_ns(request) : 0,
        .interval_ns = request->interval_ns ? start + request->interval_ns : 0,
    };
    for (size_t i = 0; i < plan->batch_count; i++)
        if (batch_leads_top_down(&plan->batches[i]))
            schedule.refresh_ns = start + TOP_DOWN_READ_NS;
    return schedule;
}

static uint64_t next_deadline(const struct schedule *schedule)
{
    return sooner(sooner(schedule->resume_ns, schedule->refresh_ns),
                  schedule->interval_ns ? schedule->interval_ns : schedule->turn_ns);
}

/* A failure on the way, such as a closed pipe, ends the timeline and spares the program. */
static int note_failure(struct session *session, struct schedule *schedule)
{
    schedule->interval_ns = 0;
    if (session->troubled)
        return 0;
    session->troubled = true;
    return run_add_sentence(session->progress.result, session->progress.run, true,
                            "During the run: %s.", cw_last_error());
}

static int attend(struct session *session, struct launch_outcome *outcome)
{
    struct schedule schedule = first_schedule(session);
    for (int event; (event = subject_wait(&session->subject, next_deadline(&schedule), outcome)) !=
                    LAUNCH_ENDED;) {
        TRY(event);
        if ((event != LAUNCH_READABLE || take_input(session, &schedule) >= 0) &&
            keep_schedule(session, &schedule) >= 0)
            continue;
        note_failure(session, &schedule);
        if (!session->request->command)
            break;
    }
    session->end = clock_instant();
    if (!session->progress.paused)
        switch_counting(session, false, session->end.ns, true);
    tally_read(&session->tally);
    if (schedule.interval_ns && end_interval(session, &schedule, session->end.ns) < 0)
        return note_failure(session, &schedule);
    return 0;
}

int session_conduct(struct session *session, struct launch_outcome *outcome)
{
    struct sigaction old_action;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &old_action);
    session->start = clock_instant();
    if (!session->progress.paused)
        switch_counting(session, true, session->start.ns, true);
    int result = subject_start(&session->subject, outcome);
    if (result >= 0)
        result = attend(session, outcome);
    sigaction(SIGPIPE, &old_action, NULL);
    return result;
}
