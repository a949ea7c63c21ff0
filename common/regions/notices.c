#include "regions/notices.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <corewise/marker.h>

#include "support/error.h"
#include "support/text.h"

enum { MOST_NAMED = 10 };
static const double DISTORTING_SHARE = 0.1;

#define WARN(report, ...) run_add_sentence((report)->result, (report)->run, true, __VA_ARGS__)

struct effort {
    double read_calls, ticks;
};

static struct effort effort_of(const struct layout *layout, const struct surveyed_region *region)
{
    struct effort effort = {0};
    for (size_t i = 0; i < region->visit_count; i++) {
        for (size_t group = 0; group < layout->group_count; group++) {
            const struct tally *tally = entry_tally(layout, region->visits[i].entry, group);
            effort.read_calls += (double)(tally->calls - tally->inner_calls - tally->unread_calls);
            effort.ticks += (double)tally->ticks;
        }
    }
    return effort;
}

void count_nested_calls(const struct layout *layout, const struct survey *survey)
{
    for (size_t i = survey->region_count; i--;) {
        const struct surveyed_region *region = survey->regions[i];
        struct surveyed_region *parent = region->parent;
        /* Threads that were not in the parent took none of its time. */
        if (parent)
            parent->inner_calls +=
                (region->inner_calls + effort_of(layout, region).read_calls) *
                fmin(1, (double)parent->visit_count / (double)region->visit_count);
    }
}

static double pair_ticks(const struct layout *layout, const struct survey *survey)
{
    double most = 0;
    for (size_t group = 0; group < layout->group_count; group++)
        most = fmax(most, (double)survey->header->groups[group].pair_ticks);
    return most;
}

bool markers_distort(const struct layout *layout, const struct survey *survey,
                     const struct surveyed_region *region)
{
    struct effort effort = effort_of(layout, region);
    return effort.read_calls &&
           (effort.read_calls + region->inner_calls) * pair_ticks(layout, survey) >
               DISTORTING_SHARE * effort.ticks;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Says what is wrong with a region if `speak` is set. Returns how many things are. */
static int region_warnings(const struct report *report, const struct surveyed_region *region,
                           bool speak)
{
    static const char *const misuses[MISUSE_COUNT] = {
        [MISUSE_STOP] = "stopped by a thread that was not in it",
        [MISUSE_RESET] = "reset while it was open",
        [MISUSE_KIND] = "started both for one thread and for the whole process",
        [MISUSE_CONCURRENT] = "started for the whole process while another thread had it open",
    };
    const struct ledger_region *record = region->record;
    int count = 0;
    size_t open = 0;
    for (size_t i = 0; i < region->visit_count; i++)
        open += region->visits[i].entry->depth > 0;
    if (open && ++count && speak)
        TRY(WARN(report, "Region '%.200s' was still open in %zu thread%s; that call is left out.",
                 record->name, open, plural(open)));
    for (size_t i = 0; i < MISUSE_COUNT; i++)
        if (record->misuses[i] && ++count && speak)
            TRY(WARN(report, "Region '%.200s' was %s: %" PRIu64 " call%s ignored.", record->name,
                     misuses[i], record->misuses[i], plural(record->misuses[i])));
    return count;
}

static int add_misuse(const struct report *report, const struct survey *survey)
{
    size_t faulty = 0;
    for (size_t i = 0; i < survey->region_count; i++) {
        int count = region_warnings(report, survey->regions[i], faulty < MOST_NAMED);
        TRY(count);
        faulty += count > 0;
    }
    return faulty > MOST_NAMED
               ? WARN(report, "%zu more regions were left open or misused.", faulty - MOST_NAMED)
               : 0;
}

static int add_troubles(const struct report *report, const struct survey *survey)
{
    const uint64_t *counts = survey->header->troubles;
    int error = survey->header->counter_error;
    if (survey->damaged)
        TRY(WARN(report, "The program overwrote the memory that holds its regions. Some are "
                         "missing, and the others may be wrong."));
    if (counts[TROUBLE_BAD_NAME])
        TRY(WARN(report, "A region's name must have 1 to %d bytes: %" PRIu64 " call%s ignored.",
                 CW_REGION_NAME_MAX, counts[TROUBLE_BAD_NAME], plural(counts[TROUBLE_BAD_NAME])));
    if (counts[TROUBLE_UNKNOWN_RESET])
        TRY(WARN(report, "A thread reset a region that it never used: %" PRIu64 " call%s ignored.",
                 counts[TROUBLE_UNKNOWN_RESET], plural(counts[TROUBLE_UNKNOWN_RESET])));
    if (counts[TROUBLE_FULL])
        TRY(WARN(report,
                 "There was no room for more regions or threads: %" PRIu64 " call%s ignored.",
                 counts[TROUBLE_FULL], plural(counts[TROUBLE_FULL])));
    if (counts[TROUBLE_COUNTERS])
        TRY(WARN(report, "%" PRIu64 " thread%s could not open counters: %s.%s",
                 counts[TROUBLE_COUNTERS], plural(counts[TROUBLE_COUNTERS]),
                 strerrordesc_np(error) ? strerrordesc_np(error) : "unknown error",
                 error == EMFILE ? " Raise the hard limit that ulimit -Hn shows." : ""));
    return 0;
}

static int add_cost(const struct report *report, const struct survey *survey)
{
    const char *first = NULL;
    size_t distorted = 0;
    for (size_t i = 0; i < survey->region_count; i++)
        if (markers_distort(report->layout, survey, survey->regions[i]) && !distorted++)
            first = survey->regions[i]->record->name;
    char cost[32], others[48] = "";
    text_format(cost, sizeof cost, "%.2f",
                pair_ticks(report->layout, survey) * report->tick_seconds * 1e6);
    TRY(run_add_sentence(report->result, report->run, false,
                         "The markers cost %s us for each start and stop.", cost));
    if (distorted > 1)
        text_format(others, sizeof others, " and %zu more", distorted - 1);
    return !first ? 0
                  : WARN(report,
                         "The markers take over a tenth of the time of region '%.200s'%s. Mark a "
                         "longer stretch, or count fewer calls with cw_region_sample().",
                         first, others);
}

int report_notices(const struct report *report, const struct survey *survey)
{
    TRY(add_troubles(report, survey));
    TRY(add_misuse(report, survey));
    if (survey->region_count)
        return add_cost(report, survey);
    return WARN(report, "%s",
                survey->thread_count
                    ? "The program marked no region. Was it built with COREWISE_DISABLE?"
                    : "No process loaded libcorewise, so nothing was counted. Mark regions with "
                      "<corewise/marker.h>, or leave out -m.");
}
