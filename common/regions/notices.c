#include "regions/notices.h"

#include <math.h>
#include <string.h>

#include <corewise/marker.h>

#include "support/error.h"

enum { MOST_NAMED = 10 };
static const double DISTORTING_SHARE = 0.1;

static int warn(const struct ledger_report *report, struct notice notice)
{
    notice.is_warning = true;
    return run_add_notice(report->result, report->run, &notice);
}

struct region_effort {
    double read_calls, ticks;
};

static struct region_effort effort_of(const struct layout *layout,
                                      const struct found_region *region)
{
    struct region_effort effort = {0};
    for (size_t i = 0; i < region->visit_count; i++) {
        for (size_t group = 0; group < layout->group_count; group++) {
            const struct region_sums *sums = entry_sums(layout, region->visits[i].entry, group);
            effort.read_calls += (double)(sums->calls - sums->unread_calls);
            effort.ticks += (double)sums->ticks;
        }
    }
    return effort;
}

void count_nested_calls(const struct layout *layout, const struct ledger_contents *contents)
{
    for (size_t i = contents->region_count; i--;) {
        const struct found_region *region = contents->regions[i];
        struct found_region *parent = region->parent;
        /* Threads that were not in the parent took none of its time. */
        if (parent)
            parent->inner_calls +=
                (region->inner_calls + effort_of(layout, region).read_calls) *
                fmin(1, (double)parent->visit_count / (double)region->visit_count);
    }
}

static double pair_ticks(const struct layout *layout, const struct ledger_contents *contents)
{
    double most = 0;
    for (size_t group = 0; group < layout->group_count; group++)
        most = fmax(most, (double)contents->header->groups[group].pair_ticks);
    return most;
}

bool markers_distort(const struct layout *layout, const struct ledger_contents *contents,
                     const struct found_region *region)
{
    struct region_effort effort = effort_of(layout, region);
    return effort.read_calls &&
           (effort.read_calls + region->inner_calls) * pair_ticks(layout, contents) >
               DISTORTING_SHARE * effort.ticks;
}

/* A name may have thousands of bytes. */
static struct figure region_figure(const struct ledger_report *report, const char *name)
{
    const char *shown = arena_printf(&report->result->arena, "%.200s", name);
    return (struct figure){"region", .word = shown ? shown : ""};
}

/* Says what is wrong with a region if `speak` is set. Returns how many things are. */
static int region_warnings(const struct ledger_report *report, const struct found_region *region,
                           bool speak)
{
    static const struct notice misuses[MISUSE_COUNT] = {
        [MISUSE_STOP] = {"region-not-started",
                         .pattern = "Region '{region}' was stopped by a thread that was not in it "
                                    "(calls ignored: {calls})."},
        [MISUSE_RESET] = {"region-reset-open", .pattern =
                                                   "Region '{region}' was reset while it was "
                                                   "open (calls ignored: {calls})."},
        [MISUSE_KIND] = {"region-two-kinds",
                         .pattern = "Region '{region}' was started both for one thread and for the "
                                    "whole process (calls ignored: {calls})."},
        [MISUSE_CONCURRENT] = {"region-open-elsewhere",
                               .pattern =
                                   "Region '{region}' was started for the whole process while "
                                   "another thread had it open (calls ignored: {calls})."},
    };
    const struct ledger_region *record = region->record;
    int count = 0;
    double open = 0;
    for (size_t i = 0; region->origin == ORIGIN_PROGRAM && i < region->visit_count; i++)
        open += region->visits[i].entry->depth;
    if (open && ++count && speak)
        TRY(warn(report,
                 (struct notice){
                     "region-left-open",
                     .pattern =
                         "Region '{region}' was still open at the end: it lacks a stop (unfinished "
                         "calls left out: {calls}).",
                     {region_figure(report, region->name), {"calls", .number = open}}}));
    for (size_t i = 0; i < MISUSE_COUNT; i++) {
        if (!record->misuses[i] || !++count || !speak)
            continue;
        struct notice notice = misuses[i];
        notice.figures[0] = region_figure(report, region->name);
        notice.figures[1] = (struct figure){"calls", .number = (double)record->misuses[i]};
        TRY(warn(report, notice));
    }
    return count;
}

static int add_misuse(const struct ledger_report *report, const struct ledger_contents *contents)
{
    size_t faulty = 0;
    for (size_t i = 0; i < contents->region_count; i++) {
        int count = region_warnings(report, contents->regions[i], faulty < MOST_NAMED);
        TRY(count);
        faulty += count > 0;
    }
    if (faulty <= MOST_NAMED)
        return 0;
    return warn(report,
                (struct notice){"more-regions-misused",
                                .pattern = "{regions} more regions were left open or misused.",
                                {{"regions", .number = (double)(faulty - MOST_NAMED)}}});
}

static int add_troubles(const struct ledger_report *report, const struct ledger_contents *contents)
{
    static const struct notice troubles[TROUBLE_COUNT] = {
        [TROUBLE_BAD_NAME] = {"region-bad-name",
                              .pattern = "A region's name must have 1 to {most} bytes (calls "
                                         "ignored: {count}).",
                              .figures[1] = {"most", .number = CW_REGION_NAME_MAX}},
        [TROUBLE_UNKNOWN_RESET] = {"region-reset-unknown",
                                   .pattern = "A thread reset a region that it never used (calls "
                                              "ignored: {count})."},
        [TROUBLE_FULL] = {"regions-full", .pattern =
                                              "There was no room for more regions or threads "
                                              "(calls ignored: {count})."},
        [TROUBLE_COUNTERS] = {"threads-without-counters",
                              .pattern = "{count} of the threads could not open counters."},
    };
    if (contents->damaged)
        TRY(warn(report,
                 (struct notice){"regions-overwritten",
                                 .pattern = "The program overwrote the memory that holds its "
                                            "regions. Some are missing, and the others may "
                                            "be wrong."}));
    for (size_t i = 0; i < TROUBLE_COUNT; i++) {
        struct notice notice = troubles[i];
        notice.figures[0] =
            (struct figure){"count", .number = (double)contents->header->troubles[i]};
        if (notice.figures[0].number)
            TRY(warn(report, notice));
    }
    return 0;
}

static int add_obstacles(const struct ledger_report *report, const struct ledger *header)
{
    static const struct notice obstacles[OBSTACLE_COUNT] = {
        [OBSTACLE_OMPT_TOOL] =
            {"other-ompt-tool", true,
             .pattern = "The tool {culprit} has LLVM's OpenMP runtime to itself, so that "
                        "runtime's parallel regions are missing."},
        [OBSTACLE_OMPT_OFF] = {"ompt-off", true,
                               .pattern =
                                   "{culprit} keeps tools out of LLVM's OpenMP runtime, so its "
                                   "parallel regions are missing. Unset it."},
        [OBSTACLE_NESTED_TEAM] =
            {"nested-teams", true,
             .pattern = "Parallel regions in {culprit} are nested. The inner teams' "
                        "other threads are left out, and their waiting counts as work."},
        [OBSTACLE_MANY_TASKS] =
            {"many-tasks", true,
             .pattern = "{culprit} has too many kinds of OpenMP task to follow, so some "
                        "of their work counts as waiting."},
        [OBSTACLE_PMPI_TOOL_AHEAD] =
            {"other-pmpi-tool", true,
             .pattern = "{culprit} has MPI functions of its own, from a tool or a "
                        "static MPI, so calls of those are missing."},
        [OBSTACLE_PMPI_TOOL_BEHIND] =
            {"shared-pmpi-tool", false,
             .pattern = "The tool {culprit} also follows MPI, and its work counts "
                        "as time in MPI."},
    };
    for (size_t i = 0; i < OBSTACLE_COUNT; i++) {
        char culprit[CULPRIT_SIZE] = "";
        memcpy(culprit, header->culprits[i], sizeof culprit - 1);
        struct notice notice = obstacles[i];
        notice.figures[0] = (struct figure){"culprit", .word = culprit};
        if (*culprit)
            TRY(run_add_notice(report->result, report->run, &notice));
    }
    return 0;
}

static int add_cost(const struct ledger_report *report, const struct ledger_contents *contents)
{
    const char *first = NULL;
    double others = -1;
    /* The user cannot make an automatic region longer, so its own note is all that it gets. */
    for (size_t i = 0; i < contents->region_count; i++)
        if (contents->regions[i]->origin == ORIGIN_PROGRAM &&
            markers_distort(report->layout, contents, contents->regions[i]) && !++others)
            first = contents->regions[i]->name;
    double cost = pair_ticks(report->layout, contents) * report->tick_seconds * 1e6;
    TRY(run_add_notice(
        report->result, report->run,
        &(struct notice){"marker-cost",
                         .pattern = "The markers cost {us} us for each start and stop.",
                         {{"us", cost, .decimals = 2}}}));
    if (!first)
        return 0;
#define ADVICE ". Mark a longer stretch, or count fewer calls with cw_region_sample()."
    return warn(
        report,
        (struct notice){"markers-distort",
                        .pattern = others ? "The markers take over a tenth of the time of region "
                                            "'{region}' and {others} more" ADVICE
                                          : "The markers take over a tenth of the time of region "
                                            "'{region}'" ADVICE,
                        {region_figure(report, first), {"others", .number = others}}});
}

int report_notices(const struct ledger_report *report, const struct ledger_contents *contents)
{
    static const struct notice no_region = {
        "no-region",
        .pattern = "The program marked no region. Was it built with COREWISE_DISABLE?"};
    static const struct notice no_library = {
        "no-library", .pattern =
                          "No process loaded libcorewise, so there are no regions. Mark them "
                          "with <corewise/marker.h>, or try --auto or --profile in place of -m."};
    static const struct notice no_runtime = {
        "no-automatic-region",
        .pattern = "No OpenMP region, MPI call or Kokkos kernel was seen. A runtime that is linked "
                   "statically cannot be entered."};
    TRY(add_troubles(report, contents));
    TRY(add_obstacles(report, contents->header));
    TRY(add_misuse(report, contents));
    if (contents->region_count)
        return add_cost(report, contents);
    if (report->name_site)
        return run_add_notice(report->result, report->run, &no_runtime);
    return warn(report, contents->thread_count ? no_region : no_library);
}
