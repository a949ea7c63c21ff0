/* What the parts of a report on regions share. */
#pragma once

#include "counting/rows.h"
#include "regions/contents.h"

struct ledger_report {
    const struct layout *layout;
    double tick_seconds;
    uint64_t end_tick;
    struct cw_result *result;
    struct run *run; /* that has the layout's groups */

    /* The caller may set these. */
    bool totals_only, with_boxes;
    bool leaves_whole_run; /* the run's own sections have all events, and need nothing of ours */
    uint64_t cpu_ns;       /* that the threads' counters should have seen, or 0 if unknown */
    const struct gap *shortfall; /* why any region may lack some calls, or NULL */
    /* Set if adapters were preloaded. It gives a parallel region's name, in the result's memory. */
    const char *(*name_site)(struct cw_result *result, const char *site);

    struct gap loss; /* why threads lost counts, if they did */
};

/* For a report as of now. The time since `start` tells how long a tick is. */
struct ledger_report report_for(const struct layout *layout, struct instant start,
                                struct cw_result *result, struct run *run);

/* A sum of readings of one group, as markers take them. */
struct stretch report_stretch(const struct ledger_report *report, size_t group,
                              const uint64_t *words);

/* A thread's row. With a NULL `thread` it shows only in the total. NULL when memory runs out. */
struct row *report_add_thread_row(const struct ledger_report *report, struct section *section,
                                  const struct found_thread *thread, const struct stretch *stretch,
                                  uint64_t ticks);

/* A poll takes about as long as reading the clock, so its time is known only to within half. */
static inline double guess_margin(const struct ledger_report *report, uint64_t guessed_ticks)
{
    return (double)guessed_ticks * report->tick_seconds / 2;
}

/* A time as a count of nanoseconds; `gap` may be NULL. */
struct count report_time(const struct ledger_report *report, uint64_t ticks, const struct gap *gap);

/* Gives the gap to each of the shared events, or of the others, that no row has. */
int report_add_uncounted(const struct ledger_report *report, struct section *section, bool shared,
                         const struct gap *gap);
