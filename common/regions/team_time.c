#include "regions/team_time.h"

#include <math.h>
#include <sys/param.h>

#include "results/timings.h"
#include "support/error.h"

static const struct gap unlike_teams = {
    CW_STATUS_NOT_COUNTED, "the region's calls were not all made by the same threads", NULL};

/* One process's calls of a region. */
struct team_sums {
    uint64_t ticks, busiest_ticks, offered_ticks, work_ticks;
    bool is_uniform; /* every thread took part in every call, and one has led them all */
};

static struct team_sums sum_team(const struct ledger_report *report, size_t group,
                                 const struct found_entry *first, const struct found_entry *end)
{
    struct team_sums team = {.is_uniform = true};
    uint64_t calls = 0, leaders = 0;
    for (const struct found_entry *visit = first; visit < end; visit++) {
        const struct region_sums *sums = entry_sums(report->layout, visit->entry, group);
        if (!sums_have_row(sums))
            continue;
        team.ticks += sums->team_ticks;
        team.offered_ticks += sums->offered_ticks;
        team.work_ticks += sums->ticks;
        team.busiest_ticks = MAX(team.busiest_ticks, sums->ticks);
        team.is_uniform &= !calls || calls == sums_own_calls(sums);
        calls = sums_own_calls(sums);
        leaders += sums->team_ticks > 0;
    }
    team.is_uniform &= leaders == 1;
    return team;
}

static void fill_row(const struct ledger_report *report, const struct group *group,
                     const struct team_sums *team, uint64_t work_ticks, struct row *row)
{
    const struct gap *gap = team->is_uniform ? NULL : &unlike_teams;
    row->counts[timing_event(group, TIMING_WORK)] = report_time(report, work_ticks, NULL);
    if (team->is_uniform)
        row->counts[timing_event(group, TIMING_WAITING)] =
            report_time(report, growth(work_ticks, team->ticks), NULL);
    row->counts[timing_event(group, TIMING_BEHIND)] =
        report_time(report, team->busiest_ticks - work_ticks, gap);
}

int team_time_add(const struct ledger_report *report, const struct found_region *region,
                  struct section *section)
{
    TRY(timings_add(report->result, report->run, section->group, TIMING_WORK, TIMING_BEHIND));
    const struct found_entry *visit = region->visits, *last = visit + region->visit_count;
    struct row *row = section->rows;
    uint64_t waiting_ticks = 0; /* of teams that differ, which is known only in total */
    while (visit < last) {
        const struct found_entry *end = visit;
        while (end < last && end->thread.process == visit->thread.process)
            end++;
        struct team_sums team = sum_team(report, section->group, visit, end);
        waiting_ticks += team.is_uniform ? 0 : growth(team.work_ticks, team.offered_ticks);
        section->seconds = fmax(section->seconds, (double)team.ticks * report->tick_seconds);
        for (; visit < end; visit++) {
            const struct region_sums *sums =
                entry_sums(report->layout, visit->entry, section->group);
            if (sums_have_row(sums))
                fill_row(report, &report->run->groups[section->group], &team, sums->ticks, row++);
        }
    }
    if (!waiting_ticks)
        return 0;
    if (!(row = section_add_row(report->result, report->run, section, SCOPE_WHOLE, NULL)))
        return error_no_memory();
    row->counts[timing_event(&report->run->groups[section->group], TIMING_WAITING)] =
        report_time(report, waiting_ticks, NULL);
    return 0;
}
