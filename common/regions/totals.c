/* The calls that prepare, change and read totals. */
#include "regions/totals.h"

#include <string.h>

#include <corewise/marker.h>

#include "counting/rows.h"
#include "regions/briefing.h"
#include "regions/entry.h"
#include "regions/marker.h"
#include "regions/process_sum.h"
#include "regions/report.h"
#include "regions/sampling.h"
#include "regions/units.h"
#include "results/table.h"
#include "support/error.h"

/* Leaves *thread NULL while measuring is off. */
static int get_entry(const char *name, struct marker_thread **thread, struct ledger_entry **entry)
{
    TRY(thread_get(thread));
    return *thread ? entry_get(*thread, name, entry) : 0;
}

int cw_region_register(const char *name)
{
    struct marker_thread *thread;
    struct ledger_entry *entry;
    return get_entry(name, &thread, &entry);
}

int cw_region_sample(const char *name, unsigned one_in)
{
    struct marker_thread *thread;
    struct ledger_entry *entry;
    if (!one_in)
        return error_set(EINVAL, "cannot count one call in 0; 1 counts them all");
    TRY(get_entry(name, &thread, &entry));
    if (!thread)
        return 0;
    STORE(entry_region(thread, entry)->period, one_in);
    thread_step_aside(thread);
    int status = sampling_set_period(thread, entry, one_in);
    thread_step_back(thread);
    return status;
}

int cw_region_declare(const char *name, uint64_t flops, uint64_t bytes)
{
    struct marker_thread *thread;
    struct ledger_entry *entry;
    TRY(get_entry(name, &thread, &entry));
    if (!thread)
        return 0;
    if (entry->depth) {
        entry->flops += flops;
        entry->bytes += bytes;
        entry->traits |= TRAIT_PENDING;
    } else {
        ADD(entry_active_sums(thread, entry)->flops, flops);
        ADD(entry_active_sums(thread, entry)->bytes, bytes);
    }
    return 0;
}

static int refuse_unknown(const char *name)
{
    return error_set(ENOENT, "this thread has no region '%.200s'; start or register it first",
                     name ? name : "");
}

int cw_region_reset(const char *name)
{
    struct marker_thread *thread;
    TRY(thread_get(&thread));
    if (!thread)
        return 0;
    struct ledger_entry *entry = name ? entry_find(thread, name) : NULL;
    if (!entry) {
        ledger_note_trouble(thread->ledger, TROUBLE_UNKNOWN_RESET);
        return refuse_unknown(name);
    }
    if (entry->depth)
        return entry_misused(thread, entry, MISUSE_RESET);
    for (uint64_t *word = (uint64_t *)entry_sums(&thread->session->layout, entry, 0);
         (char *)word < (char *)entry + thread->entry_size; word++)
        STORE(*word, 0);
    entry->traits |= TRAIT_WATCHED;
    sampling_reset(thread, entry);
    if (entry->traits & TRAIT_UNITS)
        units_reset(thread->session, entry);
    return 0;
}

static int read_description(struct session *session, struct cw_result **result)
{
    TRY(briefing_read_run(session->map.ledger, result));
    struct run *run = (*result)->runs[0];
    struct instant now = clock_instant(), start = session->map.ledger->created;
    run->seconds = clock_seconds_between(start, now);
    run->nominal_hz = clock_nominal_hz(start, now);
    return 0;
}

/* Under `measure`, a process has only the threads' counts and the units for the whole run. */
static int report_session(struct session *session, struct cw_result *result)
{
    struct counter_set *set = &session->shared;
    struct run *run = result->runs[0];
    uint64_t *reading = ARENA_NEW(&result->arena, uint64_t, set->word_count);
    if (!reading)
        return error_no_memory();
    counter_set_read(set, reading);
    for (size_t group = 0; group < run->group_count; group++) {
        struct section *section = run_add_section(result, run, group, NULL);
        if (!section)
            return error_no_memory();
        section->seconds = run->seconds;
        TRY(counter_set_add_rows(set, NULL, reading, result, run, section));
    }
    struct ledger_report report =
        report_for(&session->layout, session->map.ledger->created, result, run);
    report.cpu_ns = session->owner ? counter_set_task_time(set, reading).counted_ns
                                   : clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    return report_ledger(&report, &session->map);
}

int totals_of_session(struct session *session, struct cw_result **result)
{
    int status = read_description(session, result);
    if (status >= 0)
        status = report_session(session, *result);
    if (status < 0) {
        result_free(*result);
        *result = NULL;
    }
    return status;
}

static int report_entry(struct marker_thread *thread, const struct ledger_entry *entry,
                        struct cw_result *result)
{
    const struct session *session = thread->session;
    struct found_entry visit = {entry,
                                {thread->record, .number = thread->number},
                                entry->samples ? ledger_at(thread->ledger, entry->samples) : NULL};
    struct found_region region = {.record = entry_region(thread, entry),
                                  .name = entry_region(thread, entry)->name,
                                  .visits = &visit,
                                  .visit_count = 1,
                                  .first_tick = entry->first_tick};
    if (entry->traits & TRAIT_UNITS) {
        void *copy = ARENA_NEW(&result->arena, uint64_t,
                               units_record_size(&session->layout) / sizeof(uint64_t));
        if (!copy)
            return error_no_memory();
        units_copy(session, entry, copy);
        region.units = copy;
    }
    struct ledger_report report =
        report_for(&session->layout, thread->ledger->created, result, result->runs[0]);
    return report_single(&report, &region, thread->group);
}

static int read_entry(struct marker_thread *thread, const char *name, struct cw_table **table)
{
    const struct ledger_entry *entry = name ? entry_find(thread, name) : NULL;
    if (!entry)
        return refuse_unknown(name);
    struct cw_result *result;
    int status = read_description(thread->session, &result);
    if (status >= 0)
        status = report_entry(thread, entry, result);
    if (status >= 0)
        return table_from_result(result, table);
    result_free(result);
    return status;
}

static int step_aside_to_read(struct marker_thread **thread)
{
    TRY(thread_get(thread));
    if (!*thread)
        return error_measuring_is_off();
    thread_step_aside(*thread);
    return 0;
}

int cw_region_read(const char *name, struct cw_table **table)
{
    if (!table)
        return error_set(EINVAL, "cw_region_read needs a place for the table");
    *table = NULL;
    struct marker_thread *thread;
    TRY(step_aside_to_read(&thread));
    int status = read_entry(thread, name, table);
    thread_step_back(thread);
    return status;
}

int cw_marker_result(struct cw_result **result)
{
    if (!result)
        return error_set(EINVAL, "cw_marker_result needs a place for the result");
    *result = NULL;
    struct marker_thread *thread;
    TRY(step_aside_to_read(&thread));
    session_lock();
    if (thread->session == session_current)
        process_sum_publish(thread->session);
    int status = totals_of_session(thread->session, result);
    session_unlock();
    thread_step_back(thread);
    return status;
}
