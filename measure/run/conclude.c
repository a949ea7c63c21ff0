/* From the last reading to a complete run: sections, reasons for what is missing, notices. */
#include "counting/usage.h"
#include "run/session.h"
#include "support/error.h"
#include "support/status.h"

static const double NOTABLE_SHARE_OUTSIDE = 0.005;
static const uint64_t NOTABLE_UNSEEN_NS = 100000000;

static const struct gap never_on = {CW_STATUS_NOT_COUNTED, "counting was never switched on",
                                    "Write 'on' to the --control pipe, or shorten --delay."};
static const struct gap no_turn = {CW_STATUS_NOT_COUNTED, "the run ended before this group's turn",
                                   "Shorten the turns with -T, or use --separate."};
static const struct gap idle_turn = {CW_STATUS_NOT_COUNTED,
                                     "the program did not run there in this group's turns",
                                     "Shorten the turns with -T, or use --separate."};
static const struct gap privileged = {
    CW_STATUS_NOT_COUNTED, "the work was done by a program that is setuid or has capabilities",
    "Count its CPUs with --system."};
static const struct gap cpu_offline = {CW_STATUS_NOT_COUNTED, "a CPU went offline", NULL};
static const struct gap no_counter = {
    CW_STATUS_NOT_COUNTED, "the event opened, but the kernel never gave it a counter",
    "Count fewer events or a longer run, stop other profilers, or free a counter with: sudo sysctl "
    "kernel.nmi_watchdog=0"};

int session_share_gaps(struct session *session)
{
    struct arena *arena = &session->progress.result->arena;
    const struct plan *plan = session->progress.plan;
    for (size_t group = 0; group < plan->group_count; group++) {
        for (size_t i = 0; i < plan->groups[group].event_count; i++) {
            const struct gap *gap = &plan->groups[group].events[i].gap;
            struct gap *copy = &session->progress.run->groups[group].events[i].gap;
            bool is_made_up_for = session->uses_usage && !session->request->interval_ns &&
                                  plan_usage_counter(plan, group, i);
            if (!gap->status || copy->status || is_made_up_for)
                continue;
            *copy = (struct gap){gap->status, arena_strdup(arena, gap->reason),
                                 gap->remedy ? arena_strdup(arena, gap->remedy) : NULL};
            if (!copy->reason)
                return error_no_memory();
        }
    }
    return 0;
}

/* Makes `count` the event's only one in the section. */
static int set_for_whole(struct cw_result *store, const struct run *run, struct section *section,
                         size_t event, struct count count)
{
    struct row *whole = NULL;
    for (size_t i = 0; i < section->row_count; i++) {
        section->rows[i].counts[event] = (struct count){0};
        if (section->rows[i].kind == SCOPE_WHOLE)
            whole = &section->rows[i];
    }
    if (!whole && !(whole = section_add_row(store, run, section, SCOPE_WHOLE, NULL)))
        return error_no_memory();
    whole->seconds = section->seconds;
    whole->counts[event] = count;
    return 0;
}

static void mark_not_counted(struct section *section, size_t event)
{
    for (size_t i = 0; i < section->row_count; i++)
        if (status_has_number(section->rows[i].counts[event].status))
            section->rows[i].counts[event] = (struct count){.status = CW_STATUS_NOT_COUNTED};
}

int session_fill(struct session *session, struct cw_result *store, struct section *section,
                 const struct rusage *usage)
{
    const struct plan *plan = session->progress.plan;
    const struct run *run = session->progress.run;
    const struct group *group = &plan->groups[section->group];
    TRY(tally_add_rows(&session->tally, store, run, section));
    for (size_t i = 0; i < group->event_count; i++) {
        const struct counter *counter = usage ? plan_usage_counter(plan, section->group, i) : NULL;
        uint64_t value;
        if (counter && usage_value(counter, usage, &value))
            TRY(set_for_whole(store, run, section, i, count_exact(value)));
        else if (group->events[i].shared && !plan_batch_of(plan, section->group, i))
            TRY(set_for_whole(store, run, section, i,
                              (struct count){.status = group->events[i].gap.status}));
        else if (!session->had_turn[section->group])
            mark_not_counted(section, i);
    }
    return 0;
}

static bool is_software(const struct plan *plan, size_t group, size_t event)
{
    const struct batch *batch = plan_batch_of(plan, group, event);
    return batch && batch->kind == BATCH_SOFTWARE;
}

static struct gap why_not_counted(const struct session *session, size_t group, size_t event)
{
    const struct plan *plan = session->progress.plan;
    if (!session->on_before_ns)
        return never_on;
    if (session->tally.detached)
        return privileged;
    if (!session->had_turn[group])
        return no_turn;
    for (size_t i = 0; i < session->tally.sites.count; i++)
        if (session->tally.sites.items[i].went_offline)
            return cpu_offline;
    return plan->group_count > 1 && is_software(plan, group, event) ? idle_turn : no_counter;
}

static int add_total(struct session *session, size_t group, const struct launch_outcome *outcome)
{
    struct progress *progress = &session->progress;
    struct section *section = run_add_section(progress->result, progress->run, group, NULL);
    if (!section)
        return error_no_memory();
    section->seconds = (double)session->on_before_ns / 1e9;
    /* CSV has no place for the warning that says more. */
    if (tally_share_outside(&session->tally) >= NOTABLE_SHARE_OUTSIDE)
        section->note = "The program also ran on CPUs that were not counted.";
    TRY(session_fill(session, progress->result, section,
                     session->uses_usage ? &outcome->usage : NULL));
    for (size_t i = 0; i < progress->plan->groups[group].event_count; i++) {
        struct gap *gap = &progress->plan->groups[group].events[i].gap;
        for (size_t row = 0; row < section->row_count && !gap->status; row++)
            if (section->rows[row].counts[i].status == CW_STATUS_NOT_COUNTED)
                *gap = why_not_counted(session, group, i);
    }
    return 0;
}

/*
 * The kernel takes the events from a task that gains privileges by an exec. The only trace is CPU
 * time that wait4 saw and they did not.
 */
static int check_unseen_time(struct session *session, const struct rusage *usage)
{
    uint64_t seen_ns, used_ns = usage_cpu_ns(usage);
    if (!session->uses_usage || !tally_task_time(&session->tally, &seen_ns) ||
        used_ns < 2 * seen_ns + NOTABLE_UNSEEN_NS)
        return 0;
    session->tally.detached |= used_ns > 10 * seen_ns;
    return run_add_sentence(
        session->progress.result, session->progress.run, true,
        "Counters saw only %.3f s of the program's %.3f s of CPU time. The kernel hides "
        "programs that are setuid or have capabilities from all but --system.",
        (double)seen_ns / 1e9, (double)used_ns / 1e9);
}

static int add_notices(struct session *session)
{
    struct cw_result *result = session->progress.result;
    struct run *run = session->progress.run;
    double outside = tally_share_outside(&session->tally);
    if (outside >= NOTABLE_SHARE_OUTSIDE)
        TRY(run_add_sentence(
            result, run, true,
            "%.0f%% of the program's CPU time was spent outside the chosen CPUs, and "
            "is not counted.%s",
            outside < 0.01 ? 1 : 100 * outside,
            run->pinned ? " It set its own affinity; --audit shows where threads ran."
                        : " -C pins a program to the CPUs that it counts."));
    for (size_t i = 0; i < session->tally.sites.count; i++) {
        const struct site *site = &session->tally.sites.items[i];
        if (site->went_offline)
            TRY(run_add_sentence(result, run, true,
                                 "CPU %d went offline during the run, and its counts are lost.",
                                 site->meter.request.target.cpu));
    }
    if (session->was_paused)
        TRY(run_add_sentence(result, run, false,
                             "Counting was on for %.3f s of %.3f s; rates are over that time.",
                             (double)session->on_before_ns / 1e9, run->seconds));
    return 0;
}

int session_conclude(struct session *session, const struct launch_outcome *outcome)
{
    struct run *run = session->progress.run;
    run->seconds = clock_seconds_between(session->start, session->end);
    run->nominal_hz = clock_nominal_hz(session->start, session->end);
    run->exit_status = outcome->status;
    run->signal = outcome->signal;
    if (session->subject.launch)
        TRY(launch_audit(session->subject.launch, &session->progress.result->arena, &run->audit));
    TRY(check_unseen_time(session, &outcome->usage));
    for (size_t i = 0; !session->delegated && i < session->progress.plan->group_count; i++)
        TRY(add_total(session, i, outcome));
    TRY(session_share_gaps(session));
    TRY(add_notices(session));
    return NOTIFY(session, ended);
}
