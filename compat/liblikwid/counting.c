/* The perfmon calls that count. Each event set that has been set up is a cw_monitor. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include <corewise/marker.h>
#include <corewise/monitor.h>

#include "event_sets.h"
#include "likwid.h"
#include "markers.h"
#include "support/text.h"

enum { ALL_THREADS = -1 };

/* Each array has an element for each of perfmon's CPUs. */
struct counting {
    struct arena arena;
    struct cw_monitor *monitor;
    bool is_running, was_started;
    struct thread_counts *total, *last, *scratch;
    struct cw_snapshot *all_read;  /* when all were last read; NULL for the opening */
    struct cw_snapshot **one_read; /* of a CPU that was read alone since then */
};

static void forget_single_reads(struct counting *counting)
{
    for (size_t i = 0; counting->one_read && i < perfmon.cpus.count; i++) {
        cw_snapshot_free(counting->one_read[i]);
        counting->one_read[i] = NULL;
    }
}

void counting_close(struct event_set *set)
{
    struct counting *counting = set->counting;
    if (perfmon.active == set)
        perfmon.active = NULL;
    if (!counting)
        return;
    forget_single_reads(counting);
    cw_snapshot_free(counting->all_read);
    cw_monitor_close(counting->monitor);
    arena_release(&counting->arena);
    free(counting);
    set->counting = NULL;
}

static int new_counts(struct event_set *set, struct thread_counts **threads)
{
    struct arena *arena = &set->counting->arena;
    if (!(*threads = ARENA_NEW(arena, struct thread_counts, perfmon.cpus.count)))
        return error_no_memory();
    for (size_t i = 0; i < perfmon.cpus.count; i++)
        TRY(thread_counts_new(arena, &set->group, (int)perfmon.cpus.cpus[i], &(*threads)[i]));
    return 0;
}

/* All that runs on the CPUs counts, as with LIKWID, unless that is refused or not wanted. */
static int choose_scope(unsigned *flags)
{
    const char *process = secure_getenv("LIKWID_PERF_PID");
    uint64_t id;
    if (process && (!text_to_u64(process, &id) || id != (uint64_t)getpid()))
        return error_set(ENOTSUP, "LIKWID_PERF_PID names another process; unset it, or count that "
                                  "one with measure --pid");
    struct cw_monitor *trial = NULL;
    char cpu[16];
    snprintf(cpu, sizeof cpu, "%u", perfmon.cpus.cpus[0]);
    if (process || cw_monitor_open("page-faults", cpu, CW_COUNT_STRICT, &trial) < 0)
        *flags |= CW_MONITOR_PROCESS;
    cw_monitor_close(trial);
    return 0;
}

static int open_counting(struct event_set *set)
{
    struct counting *counting = set->counting = calloc(1, sizeof *counting);
    if (!counting)
        return error_no_memory();
    const char *cpus = cpu_list_text(&counting->arena, &perfmon.cpus);
    counting->one_read = ARENA_NEW(&counting->arena, struct cw_snapshot *, perfmon.cpus.count);
    if (!cpus || !counting->one_read)
        return error_no_memory();
    TRY(new_counts(set, &counting->total));
    TRY(new_counts(set, &counting->last));
    TRY(new_counts(set, &counting->scratch));
    unsigned flags = CW_COUNT_MULTIPLEX;
    TRY(choose_scope(&flags));
    TRY(from_library(cw_monitor_open(set->text, cpus, flags, &counting->monitor)));
    struct cw_table *table;
    TRY(from_library(cw_monitor_difference(counting->monitor, NULL, NULL, &table)));
    announce_group(&set->group, table);
    cw_table_free(table);
    return 0;
}

static int fill_counts(struct thread_counts *threads, const struct group *group,
                       const struct cw_table *table)
{
    const struct cw_scope *about;
    for (int scope = 0; (about = cw_table_scope(table, scope)); scope++)
        for (size_t i = 0; i < perfmon.cpus.count; i++)
            if (threads[i].cpu == about->cpu)
                thread_counts_fill(&threads[i], group, table, scope);
    return threads_add_units(threads, perfmon.cpus.count, group, table);
}

/* Stores the difference of two snapshots for one thread, or for all. */
static int update(struct event_set *set, struct thread_counts *threads, int thread,
                  const struct cw_snapshot *before, const struct cw_snapshot *after)
{
    struct counting *counting = set->counting;
    struct cw_table *table;
    TRY(from_library(cw_monitor_difference(counting->monitor, before, after, &table)));
    int status =
        fill_counts(thread == ALL_THREADS ? threads : counting->scratch, &set->group, table);
    cw_table_free(table);
    if (thread != ALL_THREADS) {
        struct thread_counts older = threads[thread];
        threads[thread] = counting->scratch[thread];
        counting->scratch[thread] = older;
    }
    return status;
}

static int update_counts(struct event_set *set, int thread, const struct cw_snapshot *now)
{
    struct counting *counting = set->counting;
    TRY(update(set, counting->total, thread, NULL, now));
    TRY(update(set, counting->last, thread, counting->all_read, now));
    for (int i = 0; (size_t)i < perfmon.cpus.count; i++)
        if (counting->one_read[i] && (thread == ALL_THREADS || thread == i))
            TRY(update(set, counting->last, i, counting->one_read[i], now));
    return 0;
}

static int need_counting(const struct event_set *set)
{
    return set && set->counting ? 0 : error_set(EINVAL, "call perfmon_setupCounters first");
}

static int read_set(struct event_set *set, int thread)
{
    TRY(need_counting(set));
    struct counting *counting = set->counting;
    if (!counting->was_started)
        return error_set(EINVAL, "call perfmon_startCounters first");
    struct cw_snapshot *now;
    TRY(from_library(cw_monitor_snapshot(counting->monitor, &now)));
    int status = update_counts(set, thread, now);
    if (thread == ALL_THREADS)
        forget_single_reads(counting);
    struct cw_snapshot **kept =
        thread == ALL_THREADS ? &counting->all_read : &counting->one_read[thread];
    cw_snapshot_free(*kept);
    *kept = now;
    return status;
}

static bool is_running(void)
{
    return perfmon.active && perfmon.active->counting->is_running;
}

static int start_active(void)
{
    TRY(need_counting(perfmon.active));
    if (!is_running())
        TRY(from_library(cw_monitor_start(perfmon.active->counting->monitor)));
    perfmon.active->counting->is_running = perfmon.active->counting->was_started = true;
    return 0;
}

static int stop_active(void)
{
    TRY(need_counting(perfmon.active));
    TRY(from_library(cw_monitor_stop(perfmon.active->counting->monitor)));
    perfmon.active->counting->is_running = false;
    return read_set(perfmon.active, ALL_THREADS);
}

static int set_up(int group)
{
    struct event_set *set = event_set_at(group);
    if (!set)
        return error_set(ENOENT, "there is no group %d; perfmon_addEventSet gives one", group);
    int status = set->counting ? 0 : open_counting(set);
    if (status < 0) {
        counting_close(set);
        return status;
    }
    if (is_running())
        TRY(stop_active());
    perfmon.active = set;
    return 0;
}

int perfmon_setupCounters(int group)
{
    LOCK_LAYER();
    return reported("set up the counters", set_up(group));
}

int perfmon_startCounters(void)
{
    LOCK_LAYER();
    return reported("start the counters", start_active());
}

int perfmon_stopCounters(void)
{
    LOCK_LAYER();
    return reported("stop the counters", stop_active());
}

int perfmon_getIdOfActiveGroup(void)
{
    LOCK_LAYER();
    for (size_t i = 0; i < perfmon.set_count; i++)
        if (perfmon.sets[i] == perfmon.active)
            return (int)i;
    return markers_are_on ? (int)perfmon.first_marker_set + cw_marker_group() : -EINVAL;
}

static int switch_to(int group)
{
    size_t of_markers = (size_t)group - perfmon.first_marker_set;
    if (markers_are_on && !perfmon.active && of_markers < perfmon.marker_set_count) {
        for (size_t i = 0; i < perfmon.marker_set_count && cw_marker_group() != (int)of_markers;
             i++)
            TRY(from_library(cw_marker_next_group()));
        return 0;
    }
    if (perfmon.active && perfmon.active == event_set_at(group))
        return 0;
    bool was_running = is_running();
    TRY(set_up(group));
    return was_running ? start_active() : 0;
}

int perfmon_switchActiveGroup(int group)
{
    LOCK_LAYER();
    return reported("switch groups", switch_to(group));
}

int perfmon_readGroupCounters(int group)
{
    LOCK_LAYER();
    return reported("read the counters", read_set(event_set_at(group), ALL_THREADS));
}

int perfmon_readGroupThreadCounters(int group, int thread)
{
    LOCK_LAYER();
    return reported("read the counters",
                    (size_t)thread < perfmon.cpus.count
                        ? read_set(event_set_at(group), thread)
                        : error_set(ERANGE, "that CPU is not among those given to perfmon_init"));
}

int perfmon_readCounters(void)
{
    LOCK_LAYER();
    return perfmon_readGroupCounters(perfmon_getIdOfActiveGroup());
}

int perfmon_readCountersCpu(int cpu)
{
    LOCK_LAYER();
    size_t thread = cpu_list_position(&perfmon.cpus, (unsigned)cpu);
    return perfmon_readGroupThreadCounters(perfmon_getIdOfActiveGroup(), (int)thread);
}

enum span { TOTAL, LAST };

static const struct thread_counts *counts_of(int group, int thread, enum span span)
{
    const struct counting *counting = event_set_at(group) ? event_set_at(group)->counting : NULL;
    if (!counting || (size_t)thread >= perfmon.cpus.count)
        return NULL;
    return span == TOTAL ? &counting->total[thread] : &counting->last[thread];
}

double perfmon_getResult(int group, int event, int thread)
{
    LOCK_LAYER();
    return thread_event(counts_of(group, thread, TOTAL), event);
}

double perfmon_getLastResult(int group, int event, int thread)
{
    LOCK_LAYER();
    return thread_event(counts_of(group, thread, LAST), event);
}

double perfmon_getMetric(int group, int metric, int thread)
{
    LOCK_LAYER();
    return thread_metric(counts_of(group, thread, TOTAL), event_set_group(group), metric);
}

double perfmon_getLastMetric(int group, int metric, int thread)
{
    LOCK_LAYER();
    return thread_metric(counts_of(group, thread, LAST), event_set_group(group), metric);
}

static double longest_time(int group, enum span span)
{
    LOCK_LAYER();
    double seconds = event_set_at(group) ? 0 : NAN;
    for (int thread = 0; counts_of(group, thread, span); thread++)
        seconds = fmax(seconds, counts_of(group, thread, span)->seconds);
    return seconds;
}

double perfmon_getTimeOfGroup(int group)
{
    return longest_time(group, TOTAL);
}

double perfmon_getLastTimeOfGroup(int group)
{
    return longest_time(group, LAST);
}
