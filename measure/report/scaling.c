/* A sweep over the number of CPUs or ranks. */
#include <ctype.h>
#include <math.h>

#include "analysis/scaling.h"
#include "document/sheets.h"
#include "document/words.h"
#include "report/builders.h"
#include "support/status.h"

enum { SECONDS, SPEED_UP, EFFICIENCY, BANDWIDTH, BY_LAW, CURVE_COLUMNS };

static const char *law_words(struct document *document, const struct scaling_curve *curve,
                             const char *noun)
{
    const struct amdahl_fit *fit = &curve->amdahl;
    const char *steps =
        fit->last_step < curve->points[curve->point_count - 1].step
            ? document_text(document, "the steps up to %u %ss", fit->last_step, noun)
            : "the steps";
    if (!amdahl_holds(fit))
        return document_text(document,
                             "The law does not describe %s: at best it misses one by %.0f%%.",
                             steps, 100 * fit->deviation);
    const char *finding =
        status_has_number(curve->limit.status)
            ? document_text(document,
                            "%s%.1f%% of the time on one %s is serial, which limits the speed-up "
                            "over one to %.1f.",
                            value_mark(&curve->serial_percent), curve->serial_percent.number, noun,
                            curve->limit.number)
            : "No serial part stands out from the noise.";
    return fit->step_count > 2
               ? document_text(document, "%s The law meets %s within %.0f%%.", finding, steps,
                               fmax(1, ceil(100 * fit->deviation)))
               : document_text(document, "%s Two steps cannot show whether the law holds.",
                               finding);
}

static void describe_point(struct document *document, struct grid *grid,
                           const struct scaling_curve *curve, const struct scaling_point *point)
{
    const struct amdahl_fit *fit = &curve->amdahl;
    struct grid_cell *cells =
        document_add_row(document, grid, document_text(document, "%u", point->step))->cells;
    cells[SECONDS] = value_cell(&point->seconds);
    cells[SPEED_UP] = value_cell(&point->speed_up);
    if (amdahl_holds(fit) && fit->step_count > 2 && point->step <= fit->last_step)
        cells[BY_LAW] = number_cell(amdahl_seconds(fit, curve->points->step) /
                                    amdahl_seconds(fit, point->step));
    cells[EFFICIENCY] = value_cell(&point->efficiency);
    cells[EFFICIENCY].share = fmax(0, point->efficiency.number);
    cells[BANDWIDTH] = value_cell(&point->bandwidth);
    document_add_footnote(document, grid->columns[SPEED_UP].title, &point->speed_up);
    document_add_footnote(document, curve->bandwidth_name, &point->bandwidth);
}

static void describe_curve(struct document *document, const struct scaling_curve *curve,
                           const char *noun)
{
    const char *titles[CURVE_COLUMNS] = {RUNTIME_NAME, "Speed-up", "Efficiency [%]",
                                         curve->bandwidth_name, "Amdahl's speed-up"};
    section_chapter_add(document, curve->region, curve->group);
    struct grid *grid =
        document_add_grid(document, document_text(document, "%c%ss", toupper(*noun), noun + 1),
                          titles, CURVE_COLUMNS);
    double error = 0;
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct scaling_point *point = &curve->points[i];
        describe_point(document, grid, curve, point);
        if (i && point->speed_up.margin)
            error = fmax(error, value_error(&point->speed_up));
    }
    if (error)
        document_add_fact(document, "Sampled",
                          document_text(document, "The speed-ups have errors of up to %.0f%%.",
                                        ceil(100 * error)));
    if (curve->amdahl.step_count)
        document_add_fact(document, "Amdahl", law_words(document, curve, noun));
    if (curve->saturation)
        document_add_fact(
            document, "Result",
            document_text(
                document, "Bandwidth saturates at %u %s%s, with %.0f%% or more of its highest.",
                curve->saturation, noun, curve->saturation > 1 ? "s" : "", 100 * SATURATED_SHARE));
    else if (curve->bandwidth_name && curve->point_count > 1)
        document_add_fact(
            document, "Result",
            document_text(document, "Bandwidth does not saturate on these %ss.", noun));
}

void describe_scaling(struct document *document, const struct cw_result *result)
{
    const char *noun = run_step_noun(result->runs[result->run_count - 1]);
    struct scaling_curve *curves;
    size_t count;
    document_check(document, scaling_gather(&document->arena, result, &curves, &count));
    if (result_repeat_count(result) > 1)
        document_add_fact(document, "Runs",
                          document_text(document, "%u on each number of %ss; medians are shown.",
                                        result_repeat_count(result), noun));
    if (result->runs[0]->step > 1)
        document_add_fact(document, "Base",
                          document_text(document, "Speed-up and efficiency are over %u %ss.",
                                        result->runs[0]->step, noun));
    bool has_bandwidth = false;
    for (size_t i = 0; i < count; i++) {
        describe_curve(document, &curves[i], noun);
        has_bandwidth = has_bandwidth || curves[i].bandwidth_name;
    }
    if (!has_bandwidth)
        document_add_note(document, "note",
                          "To see where bandwidth saturates, count -g MEM, or declare a region's "
                          "bytes and add -m.",
                          false);
}
