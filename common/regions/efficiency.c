#include "regions/efficiency.h"

#include <math.h>
#include <sys/param.h>

#include "results/evaluate.h"
#include "results/timings.h"
#include "support/error.h"
#include "support/status.h"

static const struct gap in_turn = {CW_STATUS_NOT_COUNTED,
                                   "the parallel programs of this run ran one after another",
                                   "Measure each by itself."};
static const struct gap unseen_calls = {CW_STATUS_NOT_COUNTED,
                                        "another tool takes MPI calls before we see them", NULL};
static const struct gap unseen_teams = {
    CW_STATUS_NOT_COUNTED, "the parallel regions of LLVM's runtime could not be followed", NULL};
static const struct gap several_leaders = {
    CW_STATUS_NOT_COUNTED, "several threads of one process started parallel regions", NULL};
static const struct gap unseen_work = {
    CW_STATUS_PARTIAL, "the work of nested teams or of some tasks is left out", NULL};
static const struct gap cut_short = {
    CW_STATUS_PARTIAL, "the program ended inside a parallel region or MPI call", NULL};
static const struct gap too_vague = {CW_STATUS_NOT_COUNTED,
                                     "the estimate for MPI's calls exceeds the whole run", NULL};

/* In ticks. */
struct thread_times {
    uint64_t in[ORIGIN_COUNT], leading;
    uint64_t first_tick, last_tick; /* of OpenMP and MPI */
};

/* In ticks too, and added up over the processes that use OpenMP or MPI. */
struct run_times {
    uint64_t of[TIMING_COUNT];
    uint64_t least_in_mpi, guessed;
    uint64_t last_arrival, first_departure;
    bool has_several_leaders, is_cut_short;
};

static void gather_threads(const struct ledger_report *report,
                           const struct ledger_contents *contents, struct thread_times *threads,
                           struct run_times *run)
{
    for (size_t i = 0; i < contents->region_count; i++) {
        const struct found_region *region = contents->regions[i];
        if (region->origin == ORIGIN_PROGRAM || region->origin == ORIGIN_KOKKOS)
            continue;
        for (size_t j = 0; j < region->visit_count; j++) {
            const struct ledger_entry *entry = region->visits[j].entry;
            struct thread_times *thread = &threads[region->visits[j].thread.index];
            thread->in[region->origin] += entry_sums(report->layout, entry, 0)->ticks;
            thread->leading += entry_sums(report->layout, entry, 0)->team_ticks;
            thread->first_tick = sooner(thread->first_tick, entry->first_tick);
            thread->last_tick = MAX(thread->last_tick, entry->last_tick);
            run->guessed += entry_sums(report->layout, entry, 0)->guessed_ticks;
            run->is_cut_short |= entry->depth > 0;
        }
    }
}

/* A process's times are those of the thread that spent longest in each. */
static struct thread_times longest_of(const struct thread_times *threads, size_t count)
{
    struct thread_times all = {0};
    for (const struct thread_times *thread = threads; thread < threads + count; thread++) {
        for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
            all.in[origin] = MAX(all.in[origin], thread->in[origin]);
        all.first_tick = sooner(all.first_tick, thread->first_tick);
        all.last_tick = MAX(all.last_tick, thread->last_tick);
    }
    return all;
}

/* The thread that leads the teams is also busy between them, and the others are not. */
static void add_team(struct run_times *run, const struct found_thread *found,
                     const struct thread_times *threads, size_t count, uint64_t elapsed)
{
    size_t leaders = 0;
    for (size_t i = 0; i < count; i++) {
        const struct thread_times *thread = &threads[i];
        uint64_t in_team = found[i].record->mpi_in_team_ticks;
        uint64_t busy = growth(in_team, thread->in[ORIGIN_OPENMP]);
        if (thread->leading) {
            uint64_t serial =
                growth(thread->leading + growth(in_team, thread->in[ORIGIN_MPI]), elapsed);
            busy += serial;
            run->of[TIMING_SERIAL] += serial;
            run->of[TIMING_THREADS] += found[i].record->largest_team;
            leaders++;
        }
        run->of[TIMING_THREADS_BUSY] += busy;
        run->of[TIMING_BUSIEST_THREAD] = MAX(run->of[TIMING_BUSIEST_THREAD], busy);
    }
    run->has_several_leaders |= leaders > 1;
}

static void add_process(const struct ledger_report *report, struct run_times *run,
                        const struct found_thread *found, const struct thread_times *threads,
                        size_t count)
{
    struct thread_times all = longest_of(threads, count);
    if (!all.first_tick)
        return;
    uint64_t lifetime = growth(all.first_tick, all.last_tick);
    for (size_t i = 0; i < count; i++)
        lifetime = MAX(lifetime, *thread_whole_run(report->layout, found[i].record, 0));
    uint64_t elapsed = growth(all.in[ORIGIN_MPI_START_UP], lifetime);
    run->of[TIMING_ELAPSED] += elapsed;
    run->of[TIMING_LONGEST] = MAX(run->of[TIMING_LONGEST], elapsed);
    run->last_arrival = MAX(run->last_arrival, all.first_tick);
    run->first_departure = sooner(run->first_departure, MAX(all.first_tick, all.last_tick));
    add_team(run, found, threads, count, elapsed);

    uint64_t in_mpi = all.in[ORIGIN_MPI] + all.in[ORIGIN_MPI_START_UP];
    uint64_t busy = growth(all.in[ORIGIN_MPI], elapsed);
    run->of[TIMING_RANKS_BUSY] += busy;
    if (!in_mpi)
        return;
    run->of[TIMING_RANKS]++;
    run->of[TIMING_BUSIEST_RANK] = MAX(run->of[TIMING_BUSIEST_RANK], busy);
    run->least_in_mpi = sooner(run->least_in_mpi, in_mpi);
}

static int gather(const struct ledger_report *report, const struct ledger_contents *contents,
                  struct run_times *run)
{
    struct arena arena = {0};
    const struct found_thread *found = contents->threads;
    struct thread_times *threads = ARENA_NEW(&arena, struct thread_times, contents->thread_count);
    if (!threads)
        return error_no_memory();
    gather_threads(report, contents, threads, run);
    for (size_t first = 0, end = 0; first < contents->thread_count; first = end) {
        while (end < contents->thread_count && found[end].process == found[first].process)
            end++;
        add_process(report, run, found + first, threads + first, end - first);
    }
    arena_release(&arena);
    return 0;
}

static const struct gap *gap_of(const struct ledger_report *report, const struct ledger *header,
                                const struct run_times *run, bool of_threads)
{
    if (run->last_arrival > run->first_departure)
        return &in_turn;
    if (*header->culprits[OBSTACLE_PMPI_TOOL_AHEAD])
        return &unseen_calls;
    if (of_threads && run->has_several_leaders)
        return &several_leaders;
    if (of_threads &&
        (*header->culprits[OBSTACLE_OMPT_TOOL] || *header->culprits[OBSTACLE_OMPT_OFF]))
        return &unseen_teams;
    if (of_threads &&
        (*header->culprits[OBSTACLE_NESTED_TEAM] || *header->culprits[OBSTACLE_MANY_TASKS]))
        return &unseen_work;
    return run->is_cut_short ? &cut_short : report->shortfall;
}

static struct count time_count(const struct ledger_report *report, const struct run_times *run,
                               enum timing timing, const struct gap *gap)
{
    struct count count = report_time(report, run->of[timing], NULL);
    if (run->guessed && timing != TIMING_ELAPSED && timing != TIMING_LONGEST) {
        count.status = CW_STATUS_SAMPLED;
        count.error = 1e9 * guess_margin(report, run->guessed);
    }
    return count_with_gap(count, gap);
}

static int set_timings(const struct ledger_report *report, const struct run_times *run,
                       enum timing first, enum timing last, const struct gap *gap)
{
    struct section *whole = report->run->sections;
    TRY(timings_add(report->result, report->run, 0, first, last));
    struct row *row = section_add_row(report->result, report->run, whole, SCOPE_WHOLE, NULL);
    if (!row)
        return error_no_memory();
    row->seconds = whole->seconds;
    for (enum timing timing = first; timing <= last; timing++)
        row->counts[timing_event(report->run->groups, timing)] =
            timing == TIMING_RANKS || timing == TIMING_THREADS
                ? count_with_gap(count_exact(run->of[timing]), gap)
                : time_count(report, run, timing, gap);
    return 0;
}

static struct count count_outside_mpi(const struct run *run, size_t event)
{
    struct count whole = section_total(run->sections, event);
    struct count_sum sum = {0};
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++) {
        struct count part = section_total(it, event);
        if (it->origin == ORIGIN_MPI || it->origin == ORIGIN_MPI_START_UP)
            count_sum_add(&sum, &part);
    }
    struct count inside = count_sum_result(&sum);
    if (!status_has_number(inside.status) || !status_has_number(whole.status))
        return inside.status && status_has_number(inside.status) ? whole : inside;
    if (inside.value > whole.value && inside.status != CW_STATUS_MEASURED)
        return count_of_gap(&too_vague);
    struct count outside = status_is_worse(inside.status, whole.status) ? inside : whole;
    outside.value = outside.raw = growth(inside.value, whole.value);
    outside.error = hypot(inside.error, whole.error);
    return outside;
}

static int add_outside_mpi(const struct ledger_report *report, const struct run_times *times,
                           const struct gap *gap)
{
    struct run *run = report->run;
    struct section *section = run_add_section(report->result, run, 0, "mpi:[outside]");
    struct row *row =
        section ? section_add_row(report->result, run, section, SCOPE_WHOLE, NULL) : NULL;
    if (!row)
        return error_no_memory();
    section->origin = ORIGIN_OUTSIDE_MPI;
    section->seconds = row->seconds =
        fmax(0, run->sections->seconds - (double)times->least_in_mpi * report->tick_seconds);
    section->time_error = row->time_error = guess_margin(report, times->guessed);
    row->calls = times->of[TIMING_RANKS];
    for (size_t i = 0; i < run->groups->event_count; i++)
        row->counts[i] = count_with_gap(count_outside_mpi(run, i), gap);
    return 0;
}

int efficiency_add(const struct ledger_report *report, const struct ledger_contents *contents)
{
    if (report->layout->group_count > 1)
        return 0;
    struct run_times run = {0};
    TRY(gather(report, contents, &run));
    if (!run.of[TIMING_RANKS] && !run.of[TIMING_THREADS])
        return 0;
    const struct gap *gap = gap_of(report, contents->header, &run, false);
    if (run.of[TIMING_RANKS])
        TRY(add_outside_mpi(report, &run, gap));
    TRY(set_timings(report, &run, TIMING_ELAPSED,
                    run.of[TIMING_RANKS] ? TIMING_BUSIEST_RANK : TIMING_LONGEST, gap));
    return run.of[TIMING_THREADS] ? set_timings(report, &run, TIMING_THREADS, TIMING_SERIAL,
                                                gap_of(report, contents->header, &run, true))
                                  : 0;
}
