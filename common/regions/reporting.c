#include "regions/reporting.h"

#include <math.h>
#include <stdio.h>

#include "results/evaluate.h"
#include "support/error.h"

static const struct gap no_sensors = {CW_STATUS_NOT_COUNTED, "markers do not read sensors",
                                      "Follow it over time with -t, and without -m."};

struct ledger_report report_for(const struct layout *layout, struct instant start,
                                struct cw_result *result, struct run *run)
{
    struct instant now = clock_instant();
    double ticks = (double)(now.ticks - start.ticks);
    return (struct ledger_report){layout, ticks ? clock_seconds_between(start, now) / ticks : 0,
                                  now.ticks, result, .run = run};
}

struct stretch report_stretch(const struct ledger_report *report, size_t group,
                              const uint64_t *words)
{
    return (struct stretch){.span = &report->layout->groups[group],
                            .after = words,
                            .kinds = KINDS_ALL & ~KINDS_SENSOR,
                            .is_region = true,
                            .loss = report->loss.status ? &report->loss : NULL};
}

struct row *report_add_thread_row(const struct ledger_report *report, struct section *section,
                                  const struct found_thread *thread, const struct stretch *stretch,
                                  uint64_t ticks)
{
    char scope[48] = "";
    if (thread && thread->process)
        snprintf(scope, sizeof scope, "process%u/thread%u", thread->process, thread->number);
    else if (thread)
        snprintf(scope, sizeof scope, "thread%u", thread->number);
    const struct row_request request = {report->layout->plan, report->result, report->run, section,
                                        (double)ticks * report->tick_seconds};
    return rows_add(&request, thread && !report->totals_only ? SCOPE_THREAD : SCOPE_WHOLE, scope,
                    stretch, 1);
}

struct count report_time(const struct ledger_report *report, uint64_t ticks, const struct gap *gap)
{
    double ns = fmin((double)ticks * report->tick_seconds * 1e9, 1e18);
    return count_with_gap(count_exact((uint64_t)ns), gap);
}

/* Where a sensor stands in for a counter that is denied, that is what the user can change. */
static const struct gap *why_unread(const struct batch *batch, const struct gap *otherwise)
{
    if (!batch || batch->kind != BATCH_SENSOR)
        return otherwise;
    return batch->stands_in_for.status ? &batch->stands_in_for : &no_sensors;
}

int report_add_uncounted(const struct ledger_report *report, struct section *section, bool shared,
                         const struct gap *gap)
{
    const struct group *group = &report->run->groups[section->group];
    struct row *row = NULL;
    for (size_t i = 0; i < group->event_count; i++) {
        const struct event *event = &group->events[i];
        const struct batch *batch = plan_batch_of(report->layout->plan, section->group, i);
        bool is_counted_here = batch ? !batch_is_bare_accounting(batch) : event->gap.status;
        if (event->shared != shared || !is_counted_here || section_total(section, i).status)
            continue;
        if (!row && !(row = section_add_row(report->result, report->run, section, SCOPE_WHOLE, 0)))
            return error_no_memory();
        row->seconds = section->seconds;
        row->counts[i] = event->gap.status ? (struct count){.status = event->gap.status}
                                           : count_of_gap(why_unread(batch, gap));
        TRY(count_keep(&report->result->arena, &row->counts[i]));
    }
    return 0;
}
