#include "regions/whole_run.h"

#include "regions/presence.h"
#include "results/evaluate.h"
#include "support/error.h"
#include "support/status.h"

/* A process takes about a millisecond to start, before any library can open counters. */
static const uint64_t START_UP_NS = 5000000;

static const struct gap no_library = {CW_STATUS_NOT_COUNTED, "no process loaded libcorewise",
                                      "Mark regions with <corewise/marker.h>, or leave out -m."};
static const struct gap unused_group = {CW_STATUS_NOT_COUNTED,
                                        "the program never switched to this group",
                                        "Call cw_marker_next_group(), or use --separate."};

/* Where the program switches groups, nobody outside it can follow, and it counts all by itself. */
size_t whole_run_share_work(struct counter_set *set)
{
    size_t group_count = set->layout->group_count;
    set->is_timed = true;
    set->left_out = group_count == 1 ? KINDS_CORE : KINDS_ALL;
    return group_count == 1 ? 0 : group_count;
}

static double group_seconds(const struct ledger_report *report,
                            const struct ledger_contents *contents, size_t group)
{
    const struct ledger_group *use = &contents->header->groups[group];
    uint64_t open =
        presence_count(use->processes) ? presence_ticks(use->processes, report->end_tick) : 0;
    return (double)(use->ticks + open) * report->tick_seconds;
}

/* NULL if the threads' counters saw about all of the CPU time. */
static const struct gap *find_shortfall(const struct ledger_report *report,
                                        const struct ledger_contents *contents)
{
    uint64_t seen_ns = 0;
    for (size_t i = 0; i < contents->thread_count; i++) {
        for (size_t group = 0; group < report->layout->group_count; group++) {
            const struct stretch stretch = report_stretch(
                report, group,
                thread_whole_run(report->layout, contents->threads[i].record, group) + 1);
            seen_ns += stretch_task_ns(&stretch, group);
        }
    }
    uint64_t unseen_ns = growth(seen_ns, report->cpu_ns);
    if (unseen_ns <= START_UP_NS || unseen_ns <= report->cpu_ns / 100)
        return NULL;
    struct arena *arena = &report->result->arena;
    const struct gap gap = {
        CW_STATUS_PARTIAL,
        arena_printf(arena,
                     "%.0f%% of the CPU time is left out: it was spent before libcorewise was "
                     "loaded, in other programs, or after the last stop of one that was killed",
                     100 * (double)unseen_ns / (double)report->cpu_ns),
        "Measure the whole run without -m."};
    return arena_copy(arena, &gap, 1, sizeof gap);
}

static int add_thread_rows(const struct ledger_report *report,
                           const struct ledger_contents *contents, struct section *section)
{
    for (size_t i = 0; i < contents->thread_count; i++) {
        const struct found_thread *thread = &contents->threads[i];
        const uint64_t *ticks = thread_whole_run(report->layout, thread->record, section->group);
        const struct stretch stretch = report_stretch(report, section->group, ticks + 1);
        if (!*ticks)
            continue;
        struct row *row = report_add_thread_row(
            report, section, thread->record->is_remainder ? NULL : thread, &stretch, *ticks);
        if (!row)
            return error_no_memory();
        row->cpu = thread->record->cpu < 0 ? -1 : thread->record->cpu;
        if (thread->record->is_late && !report->totals_only)
            section->note = "Some threads' own columns count from their first marker.";
    }
    return 0;
}

/* The count of the whole tree keeps what no thread has, so that the rows add up to it. */
static void deduct_threads(struct count *whole, struct section *threads, size_t event)
{
    for (struct row *row = threads->rows; row < threads->rows + threads->row_count; row++) {
        struct count *own = &row->counts[event];
        if (!status_has_number(own->status))
            *own = (struct count){0};
        whole->value = growth(own->value, whole->value);
        whole->raw = growth(own->raw, whole->raw);
    }
}

static int join_rows(const struct ledger_report *report, struct section *section,
                     const struct section *outside, const struct gap *shortfall)
{
    struct section threads = *section;
    struct count *wholes =
        outside->row_count && outside->rows->kind == SCOPE_WHOLE ? outside->rows->counts : NULL;
    for (size_t i = 0; i < outside->row_count; i++) {
        outside->rows[i].seconds = section->seconds;
        TRY(ARENA_PUSH(&report->result->arena, section->rows, section->row_count,
                       outside->rows[i]));
    }
    for (size_t event = 0; event < report->run->groups[section->group].event_count; event++) {
        threads.rows = section->rows;
        if (wholes && status_has_number(wholes[event].status))
            deduct_threads(&wholes[event], &threads, event);
        else if (shortfall && status_has_number(section_total(&threads, event).status))
            TRY(section_add_shortfall(report->result, report->run, section, event, shortfall));
    }
    return 0;
}

int whole_run_add_threads(const struct ledger_report *report,
                          const struct ledger_contents *contents)
{
    const struct gap *shortfall = find_shortfall(report, contents);
    const struct gap *reason = contents->thread_count ? &unused_group : &no_library;
    for (size_t group = 0; group < report->layout->group_count; group++) {
        struct section *section = &report->run->sections[group], outside = *section;
        section->rows = NULL;
        section->row_count = 0;
        if (report->layout->group_count > 1)
            section->seconds = group_seconds(report, contents, group);
        if (!section->seconds)
            outside.row_count = 0;
        TRY(add_thread_rows(report, contents, section));
        TRY(join_rows(report, section, &outside, shortfall));
        TRY(report_add_uncounted(report, section, false, reason));
        TRY(report_add_uncounted(report, section, true, reason));
    }
    return 0;
}
