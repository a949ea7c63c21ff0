#include "analysis/irregularities.h"

#include <math.h>

enum { MOST_OUTLIERS_NAMED = 5 };

static int add(struct arena *arena, struct notices *notices, const char *side, struct notice notice)
{
    if (side) {
        notice.figures[notice_figure_count(&notice)] = (struct figure){"side", .word = side};
        notice.pattern = arena_printf(arena, "In {side}: %s", notice.pattern);
    }
    return notice.pattern ? ARENA_PUSH(arena, notices->items, notices->count, notice)
                          : error_no_memory();
}

static int find_outliers(struct arena *arena, struct numbers numbers, const char *subject,
                         const char *side, struct notices *notices)
{
    struct median median;
    TRY(median_of_numbers(numbers, &median));
    const char *runs = "";
    size_t count = 0, last = 0;
    double furthest = 0;
    for (size_t i = 0; median.value && i < numbers.count; i++) {
        if (!is_outlier(&median, numbers.items[i]))
            continue;
        double percent = 100 * (numbers.items[i] - median.value) / fabs(median.value);
        furthest = fabs(percent) > fabs(furthest) ? percent : furthest;
        last = i;
        if (++count <= MOST_OUTLIERS_NAMED &&
            !(runs = arena_printf(arena, "%s%s%zu", runs, *runs ? ", " : "", i + 1)))
            return error_no_memory();
    }
    if (!count)
        return 0;
    if (count > MOST_OUTLIERS_NAMED &&
        !(runs = arena_printf(arena, "%s and %zu more", runs, count - MOST_OUTLIERS_NAMED)))
        return error_no_memory();
    const char *pattern =
        count > 1 ? "Runs {runs} are outliers in {value}, up to {percent}% {way} the median. Other "
                    "work may have disturbed them."
        : last || furthest < 0
            ? "Run {runs} is an outlier in {value}, {percent}% {way} the median."
            : "Run {runs} is an outlier in {value}, {percent}% {way} the median. If it "
              "started cold, use --warmup.";
    return add(arena, notices, side,
               (struct notice){"outliers",
                               false,
                               pattern,
                               {{"runs", .word = runs},
                                {"value", .word = subject},
                                {"percent", fabs(furthest), .decimals = 1},
                                {"way", .word = furthest > 0 ? "above" : "below"}}});
}

static int find_drift(struct arena *arena, struct numbers numbers, const char *subject,
                      const char *side, struct notices *notices)
{
    struct shift drift;
    TRY(drift_of(numbers, &drift));
    if (!drift.is_real || !drift.from.value)
        return 0;
    double percent = 100 * (drift.to.value - drift.from.value) / fabs(drift.from.value);
    return add(
        arena, notices, side,
        (struct notice){"drift",
                        false,
                        "{value} drifts: it is {percent}% {way} in the later half of the "
                        "runs. The load, the clock or what the runs leave behind may differ.",
                        {{"value", .word = subject},
                         {"percent", fabs(percent), .decimals = 1},
                         {"way", .word = percent > 0 ? "higher" : "lower"}}});
}

int series_find_irregularities(struct arena *arena, const struct series *series, const char *side,
                               struct notices *notices)
{
    /* Where some runs lack a value, its samples are not numbered as the runs are. */
    if (!series->numbers.count || series->median.status == CW_STATUS_PARTIAL)
        return 0;
    const char *subject = series_subject(arena, series);
    if (!subject)
        return error_no_memory();
    TRY(find_outliers(arena, series->numbers, subject, side, notices));
    return find_drift(arena, series->numbers, subject, side, notices);
}

int lineup_find_irregularities(struct arena *arena, const struct lineup *lineup,
                               struct notices *notices)
{
    struct series_set set = {0};
    for (size_t i = 0; !set.count && i < lineup->count; i++)
        if (!lineup->items[i].topics[0]->region)
            TRY(lineup_add_series(arena, lineup, i, &set));
    const struct series *runtime = series_set_runtime(&set);
    return runtime ? series_find_irregularities(arena, runtime, NULL, notices) : 0;
}
