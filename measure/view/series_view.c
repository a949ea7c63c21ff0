#include "view/series_view.h"

#include <math.h>
#include <string.h>

#include "analysis/scaling.h"
#include "cli/message.h"
#include "support/status.h"
#include "view/footnotes.h"
#include "view/grid.h"
#include "view/remarks.h"
#include "view/run_view.h"
#include "view/words.h"

static void print_notices_once(FILE *stream, const struct cw_result *result)
{
    struct remarks remarks = {0};
    for (size_t i = 0; i < result->run_count; i++)
        remarks_add_notices(&remarks, result->runs[i], (unsigned)i);
    if (remarks.count)
        putc('\n', stream);
    for (size_t i = 0; i < remarks.count; i++)
        print_fact(stream, remarks.items[i].label, remark_words(&remarks.arena, &remarks.items[i]));
    remarks_release(&remarks);
}

static void print_series(FILE *stream, struct arena *arena, const struct series *first,
                         size_t count, struct footnotes *footnotes)
{
    enum { MEDIAN, LOW, HIGH, SPREAD, QUALITY, COLUMNS };
    print_heading(stream, section_words(arena, first->region, first->group));
    for (enum line_kind kind = LINE_EVENT; kind <= LINE_METRIC; kind++) {
        struct grid grid = grid_new(arena, kind_words(kind), count, COLUMNS);
        grid.titles = (const char *[]){"median", "low", "high", "spread", "status"};
        for (size_t i = 0; i < count; i++) {
            const struct series *series = &first[i];
            const char **cells = grid_cell(&grid, i, 0);
            grid.labels[i] = line_words(arena, &series->line);
            if (series->line.kind != kind || series->line.is_restated)
                continue;
            footnotes_add(footnotes, series->line.name, &series->median);
            if (status_is_gap(series->median.status))
                continue;
            cells[MEDIAN] = value_words(arena, &series->median);
            cells[QUALITY] = quality_words(arena, &series->median);
            if (!status_has_number(series->median.status) || series->sample_count < 2)
                continue;
            cells[LOW] = value_words(arena, &series->low);
            cells[HIGH] = value_words(arena, &series->high);
            if (!isnan(series_spread(series)))
                cells[SPREAD] = format_text(arena, "%.1f%%", 100 * series_spread(series));
        }
        grid_print(stream, &grid);
    }
}

void print_repeats(FILE *stream, const struct cw_result *result)
{
    struct footnotes footnotes = {0};
    struct arena arena = {0};
    struct series_set set;
    or_die(series_gather(&arena, result, 0, &set));
    double confidence = 0;
    for (size_t i = 0; i < set.count; i++)
        confidence = fmax(confidence, set.series[i].confidence);
    print_run_description(stream, &arena, result->runs[result->run_count - 1], false);
    print_fact(stream, "Runs",
               format_text(&arena,
                           "%u. The true median of a total lies between low and high with %.0f%% "
                           "confidence; spread is the runs' range over their median.",
                           result_repeat_count(result), floor(100 * confidence)));
    for (size_t first = 0, end = 0; first < set.count; first = end) {
        while (end < set.count && series_same_section(&set.series[first], &set.series[end]))
            end++;
        print_series(stream, &arena, &set.series[first], end - first, &footnotes);
    }
    footnotes_print(stream, &footnotes);
    print_notices_once(stream, result);
    arena_release(&arena);
}

static void print_curve(FILE *stream, struct arena *arena, const struct scaling_curve *curve,
                        struct footnotes *footnotes)
{
    struct grid grid = grid_new(arena, "CPUs", curve->point_count, 4);
    grid.titles =
        (const char *[]){"Runtime [s]", "Speed-up", "Efficiency [%]", curve->bandwidth_name};
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct scaling_point *point = &curve->points[i];
        const struct value *values[] = {&point->seconds, &point->speed_up, &point->efficiency,
                                        &point->bandwidth};
        grid.labels[i] = format_text(arena, "%u", point->cpu_count);
        for (size_t column = 0; column < LENGTH(values); column++)
            *grid_cell(&grid, i, column) = value_words(arena, values[column]);
        footnotes_add(footnotes, curve->bandwidth_name, &point->bandwidth);
    }
    print_heading(stream, section_words(arena, curve->region, curve->group));
    grid_print(stream, &grid);
    if (curve->saturation)
        fprintf(stream, "\nBandwidth saturates at %u CPU%s, with %.0f%% or more of its highest.\n",
                curve->saturation, curve->saturation > 1 ? "s" : "", 100 * SATURATED_SHARE);
    else if (curve->bandwidth_name && curve->point_count > 1)
        fputs("\nBandwidth does not saturate on these CPUs.\n", stream);
}

void print_scaling(FILE *stream, const struct cw_result *result)
{
    struct footnotes footnotes = {0};
    struct arena arena = {0};
    struct scaling_curve *curves;
    size_t count;
    or_die(scaling_gather(&arena, result, &curves, &count));
    print_run_description(stream, &arena, result->runs[result->run_count - 1], false);
    if (result_repeat_count(result) > 1)
        print_fact(stream, "Runs",
                   format_text(&arena, "%u on each number of CPUs; medians are shown.",
                               result_repeat_count(result)));
    bool has_bandwidth = false;
    for (size_t i = 0; i < count; i++) {
        print_curve(stream, &arena, &curves[i], &footnotes);
        has_bandwidth = has_bandwidth || curves[i].bandwidth_name;
    }
    footnotes_print(stream, &footnotes);
    if (!has_bandwidth) {
        putc('\n', stream);
        print_fact(stream, "note",
                   "To see where bandwidth saturates, count -g MEM, or declare a "
                   "region's bytes and add -m.");
    }
    print_notices_once(stream, result);
    arena_release(&arena);
}
