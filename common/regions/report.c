#include "regions/report.h"

#include <math.h>

#include "counting/access.h"
#include "regions/declared.h"
#include "regions/efficiency.h"
#include "regions/notices.h"
#include "regions/region_time.h"
#include "regions/team_time.h"
#include "regions/whole_run.h"
#include "sources/accounting.h"
#include "sources/accounts.h"
#include "sources/perf.h"
#include "support/error.h"
#include "support/status.h"
#include "support/text.h"

enum { MOST_ERRNO = 4096 };

static const struct gap strays = {
    CW_STATUS_PARTIAL, "some threads started unseen inside the region, and are left out", NULL};
static const struct gap too_deep = {
    CW_STATUS_PARTIAL, "calls that recursed deeply inside one that never stopped are left out",
    NULL};
static const struct gap endless_call = {
    CW_STATUS_NOT_COUNTED, "a switch of group added a part of a call that never stopped", NULL};
static const struct gap unit_in_use = {
    CW_STATUS_NOT_COUNTED, "a thread was still in the region, so its unit was not read", NULL};
static const struct gap no_unit = {CW_STATUS_NOT_COUNTED,
                                   "the region's threads ran on CPUs whose units are not counted",
                                   "Choose those CPUs with -C or -c."};
static const struct gap split_work = {
    CW_STATUS_NOT_COUNTED, "a switch of group split the call, and nobody knows how its work falls",
    NULL};

static const struct gap too_brief = {
    CW_STATUS_NOT_COUNTED, "shared units are not read for MPI calls and very short regions", NULL};

static int add_note(const struct ledger_report *report, struct section *section, const char *note)
{
    return note_join(&report->result->arena, &section->note, note);
}

/* A unit's rates are over the time for which it was read, which may be less than the region's. */
static int add_unit_rows(const struct ledger_report *report, struct section *section,
                         const struct ledger_units *units)
{
    const struct layout *layout = report->layout;
    for (size_t i = 0; units && i < layout->unit_count; i++) {
        const struct ledger_unit *state = &units_states(layout, units)[i];
        struct stretch stretch = report_stretch(report, section->group,
                                                units_sums(layout, units) + unit_word(layout, i));
        stretch.span = &layout->units[i];
        stretch.gap = state->unsettled ? &unit_in_use : NULL;
        const struct row_request request = {layout->plan, report->result, report->run, section,
                                            (double)stretch_task_ns(&stretch, section->group) /
                                                1e9};
        if (state->visits || state->unsettled)
            TRY(rows_add_unit(&request, stretch, report->with_boxes));
    }
    return report_add_uncounted(report, section, true, &no_unit);
}

static uint64_t work_of(const struct region_sums *sums, enum work work)
{
    return work == WORK_FLOPS ? sums->flops : sums->bytes;
}

static bool declares(const struct ledger_report *report, const struct found_region *region,
                     size_t group, enum work work)
{
    for (size_t i = 0; i < region->visit_count; i++)
        if (work_of(entry_sums(report->layout, region->visits[i].entry, group), work))
            return true;
    return false;
}

static int add_declared_events(const struct ledger_report *report,
                               const struct found_region *region, size_t group)
{
    for (enum work work = 0; work < WORK_COUNT; work++)
        if (declares(report, region, group, work))
            TRY(declared_add(report->result, report->run, group, work));
    return 0;
}

static void fill_declared(const struct group *group, struct row *row,
                          const struct region_sums *sums, enum work work)
{
    uint64_t amount = work_of(sums, work);
    row->counts[declared_find(group, work)] =
        sums->split_calls
            ? count_of_gap(&split_work)
            : (struct count){.status = CW_STATUS_DECLARED, .value = amount, .raw = amount};
}

/*
 * A reading takes longer than many a call, and one long wait outweighs thousands of calls. So the
 * CPU time of a thinned region goes by its exact time, and by how busy the calls that were read
 * were.
 */
static void estimate_cpu_time(const struct ledger_report *report, size_t group,
                              const struct region_sums *sums, struct row *row)
{
    const struct plan *plan = report->layout->plan;
    uint64_t all_ns = report_time(report, sums->ticks, NULL).value;
    uint64_t read_ns = report_time(report, growth(sums->unread_ticks, sums->ticks), NULL).value;
    for (const struct batch *it = plan->batches; it < plan->batches + plan->batch_count; it++) {
        for (size_t i = 0; it->group == group && i < it->counter_count; i++) {
            if (accounts_for(&it->counters[i]) != CPU_TIME_ACCOUNTS)
                continue;
            struct count *count = &row->counts[it->counters[i].event];
            if (!status_has_number(count->status))
                continue;
            count->value =
                count->raw < read_ns ? scale_exactly(all_ns, count->raw, read_ns) : all_ns;
            count->error = 1e9 * row->time_error;
        }
    }
}

static int add_visits(const struct ledger_report *report, struct section *section,
                      const struct found_region *region)
{
    size_t group = section->group;
    bool declared[WORK_COUNT] = {declares(report, region, group, WORK_FLOPS),
                                 declares(report, region, group, WORK_BYTES)};
    bool of_process = LOAD(region->record->kind) == REGION_OF_PROCESS;
    for (const struct found_entry *visit = region->visits;
         visit < region->visits + region->visit_count; visit++) {
        const struct region_sums *sums = entry_sums(report->layout, visit->entry, group);
        if (!sums_have_row(sums))
            continue;
        struct stretch stretch = report_stretch(report, group, sums->words);
        stretch.calls = sums->calls;
        stretch.unread_calls = sums->unread_calls;
        stretch.sample =
            visit->samples ? sample_of_group(report->layout, visit->samples, group) : NULL;
        if (visit->entry->depth && visit->entry->groups_touched >> group & 1)
            stretch.gap = &endless_call;
        else if (sums->lost_calls)
            stretch.gap = of_process ? &strays : &too_deep;
        else
            stretch.gap = report->shortfall;
        struct row *row = report_add_thread_row(report, section, of_process ? NULL : &visit->thread,
                                                &stretch, sums->ticks);
        if (!row)
            return error_no_memory();
        row->cpu = visit->entry->cpu < 0 ? -1 : visit->entry->cpu;
        row->calls = sums_own_calls(sums);
        row->time_error = guess_margin(report, sums->guessed_ticks);
        section->time_error = fmax(section->time_error, row->time_error);
        if (region->origin != ORIGIN_PROGRAM && sums->unread_calls)
            estimate_cpu_time(report, group, sums, row);
        for (enum work work = 0; work < WORK_COUNT; work++)
            if (declared[work])
                fill_declared(&report->run->groups[group], row, sums, work);
    }
    return 0;
}

static bool is_open_in(const struct found_region *region, size_t group)
{
    for (size_t i = 0; i < region->visit_count; i++)
        if (region->visits[i].entry->depth && region->visits[i].thread.record->group == group)
            return true;
    return false;
}

/* A region of one thread holds the time of one that it starts in a team, but not all its counts. */
static bool exceeds_parent(const struct found_region *region)
{
    if (!region->parent || region->parent->record->kind == REGION_OF_PROCESS)
        return false;
    bool exceeds = region->record->kind == REGION_OF_PROCESS;
    for (size_t i = 0; i < region->visit_count; i++)
        exceeds |= region->visits[i].entry->first_tick && !region->visits[i].entry->parent;
    return exceeds;
}

static bool is_thinned(const struct found_region *region)
{
    for (size_t i = 0; region->origin != ORIGIN_PROGRAM && i < region->visit_count; i++)
        if (region->visits[i].samples)
            return true;
    return false;
}

static int add_section(const struct ledger_report *report, const struct found_region *region,
                       size_t group, const struct region_time *time, struct section **added)
{
    struct section *section = *added =
        run_add_section(report->result, report->run, group, region->name);
    if (!section || (region->parent && !(section->parent = text_printable(&report->result->arena,
                                                                          region->parent->name))))
        return error_no_memory();
    section->exceeds_parent = exceeds_parent(region);
    section->seconds = time->ticks * report->tick_seconds;
    section->origin = region->origin;
    TRY(add_visits(report, section, region));
    if (!section->row_count)
        return 0;
    if (region->origin == ORIGIN_OPENMP)
        TRY(team_time_add(report, region, section));
    if (region->origin == ORIGIN_MPI || region->origin == ORIGIN_MPI_START_UP || is_thinned(region))
        return report_add_uncounted(report, section, true, &too_brief);
    return add_unit_rows(report, section, region->units);
}

static int add_region(const struct ledger_report *report, const struct ledger_contents *contents,
                      const struct found_region *region, size_t group)
{
    struct region_time time = region_time_of(report->layout, region, group);
    bool is_open = is_open_in(region, group);
    if (!time.calls && !is_open)
        return 0;
    struct section *section;
    TRY(add_section(report, region, group, &time, &section));
    if (is_open)
        TRY(add_note(report, section, "still open: the unfinished call is left out"));
    if (region->record->kind == REGION_OF_PROCESS)
        TRY(add_note(report, section, "counts all threads of the process"));
    if (is_thinned(region))
        TRY(add_note(report, section,
                     section->time_error
                         ? "thinned: calls are exact, and time and counts estimated"
                         : "thinned: calls and time are exact, and counts estimated"));
    if (time.is_estimate && region->origin != ORIGIN_OPENMP)
        TRY(add_note(report, section, "the threads' overlap in time is judged from a sample"));
    if (markers_distort(report->layout, contents, region))
        TRY(add_note(report, section, "distorted by the markers' own cost"));
    return 0;
}

static int report_contents(const struct ledger_report *report,
                           const struct ledger_contents *contents)
{
    size_t group_count = report->layout->group_count;
    for (size_t i = 0; report->name_site && i < contents->region_count; i++) {
        struct found_region *region = contents->regions[i];
        if (region->origin == ORIGIN_OPENMP &&
            !(region->name = report->name_site(report->result, region->name)))
            return error_no_memory();
    }
    count_nested_calls(report->layout, contents);
    if (!report->leaves_whole_run)
        TRY(whole_run_add_threads(report, contents));
    for (size_t group = 0; group < group_count; group++) {
        /* A group without metrics would leave a region's time out of its table. */
        if (!report->run->groups[group].metric_count)
            TRY(group_add_runtime(&report->result->arena, &report->run->groups[group]));
        for (size_t i = 0; i < contents->region_count; i++)
            TRY(add_declared_events(report, contents->regions[i], group));
    }
    for (size_t i = 0; i < contents->region_count; i++)
        for (size_t group = 0; group < group_count; group++)
            TRY(add_region(report, contents, contents->regions[i], group));
    if (report->name_site)
        TRY(efficiency_add(report, contents));
    return report_notices(report, contents);
}

int report_ledger_copy(const struct ledger_report *report, const void *bytes, size_t size)
{
    struct arena arena = {0};
    struct ledger_contents contents;
    struct ledger_report explained = *report;
    int status = contents_find(&arena, report->layout, bytes, size, &contents);
    int error = contents.header->counter_error;
    if (error < 0 && error > -MOST_ERRNO)
        explained.loss =
            batch_gap(&arena, error, &clock_batch, &(struct target){.task = CALLING_THREAD});
    if (status >= 0)
        status = report_contents(&explained, &contents);
    arena_release(&arena);
    return status < 0 ? status : 0;
}

int report_ledger(const struct ledger_report *report, const struct ledger_map *map)
{
    struct arena arena = {0};
    void *bytes;
    size_t size;
    int status = ledger_copy(&arena, map, &bytes, &size);
    if (status >= 0)
        status = report_ledger_copy(report, bytes, size);
    arena_release(&arena);
    return status;
}

int report_single(const struct ledger_report *report, const struct found_region *region,
                  size_t group)
{
    struct region_time time = region_time_of(report->layout, region, group);
    struct section *section;
    TRY(add_declared_events(report, region, group));
    TRY(add_section(report, region, group, &time, &section));
    if (section->row_count)
        return 0;
    /* With no call finished yet, the totals so far are truly 0. */
    const struct stretch stretch = report_stretch(
        report, group, entry_sums(report->layout, region->visits->entry, group)->words);
    return report_add_thread_row(report, section, &region->visits->thread, &stretch, 0)
               ? 0
               : error_no_memory();
}
