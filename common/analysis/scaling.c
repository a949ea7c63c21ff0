#include "analysis/scaling.h"

#include <math.h>

#include "support/error.h"
#include "support/status.h"

static const struct value broken_off = {CW_STATUS_NOT_COUNTED, .number = NAN,
                                        .note = "a run failed or was interrupted"};

/* Of the runs on one number of CPUs, only the medians that a curve may need. */
struct step {
    struct arena *arena;
    struct series_set set;
    bool has_broken_run;
};

static bool keep_text(struct arena *arena, const char **text)
{
    return !*text || (*text = arena_strdup(arena, *text));
}

static int keep_median(void *context, const struct series *series)
{
    struct step *step = context;
    struct series kept = {series->group,
                          series->region,
                          series->sampled,
                          series->is_nested,
                          .line = {.role = series->line.role, .name = series->line.name},
                          .median = series->median};
    if (kept.line.role == ROLE_NONE)
        return 0;
    if (!keep_text(step->arena, &kept.line.name) || !keep_text(step->arena, &kept.median.note) ||
        !keep_text(step->arena, &kept.median.remedy))
        return error_no_memory();
    return ARENA_PUSH(step->arena, step->set.series, step->set.count, kept);
}

static int gather_step(const struct cw_result *result, unsigned cpu_count, struct step *step)
{
    struct arena scratch = {0};
    struct lineup lineup;
    int outcome = lineup_make(&scratch, result, cpu_count, &lineup);
    if (outcome >= 0)
        outcome = lineup_visit(&lineup, keep_median, step);
    step->has_broken_run = lineup.has_broken_run;
    arena_release(&scratch);
    return outcome;
}

static const struct value *median_of(const struct series_set *set, size_t guess,
                                     const struct scaling_curve *curve, const char *name)
{
    struct series like = {curve->group, curve->region, .line.name = name};
    const struct series *found = name ? series_find(set, &like, guess) : NULL;
    return found && status_has_number(found->median.status) ? &found->median : NULL;
}

static struct value ratio(const struct value *above, const struct value *below, double factor)
{
    struct value value = {CW_STATUS_MEASURED, .number = factor * above->number / below->number,
                          .coverage = 1};
    value_absorb_quality(&value, above);
    value_absorb_quality(&value, below);
    if (value.margin)
        value.margin = value.number * hypot(value_error(above), value_error(below));
    if (value.margin > WIDEST_RATIO_ERROR * value.number)
        return (struct value){CW_STATUS_UNDEFINED, .number = NAN,
                              .note = "there are too few samples for a ratio"};
    return isfinite(value.number) ? value : (struct value){CW_STATUS_UNDEFINED, .number = NAN};
}

/* More CPUs must have been tried, and have brought less than half of their fair share. */
static unsigned find_saturation(const struct scaling_curve *curve)
{
    double highest = 0;
    for (size_t i = 0; i < curve->point_count; i++)
        highest = fmax(highest, curve->points[i].bandwidth.number);
    const struct scaling_point *last = &curve->points[curve->point_count - 1];
    for (const struct scaling_point *point = curve->points; highest > 0 && point < last; point++) {
        double bandwidth = point->bandwidth.number;
        if (bandwidth < SATURATED_SHARE * highest)
            continue;
        double fair_gain = (double)last->cpu_count / point->cpu_count - 1;
        return highest / bandwidth - 1 < fair_gain / 2 ? point->cpu_count : 0;
    }
    return 0;
}

static int trace(struct arena *arena, const struct step *steps, unsigned step_count, size_t guess,
                 struct scaling_curve *curve)
{
    /* Counted traffic goes before declared. */
    const struct series *runtime = &steps[0].set.series[guess],
                        *end = steps[0].set.series + steps[0].set.count;
    const struct series *first = runtime;
    while (first > steps[0].set.series && series_same_section(first - 1, runtime))
        first--;
    for (const struct series *it = first; it < end && series_same_section(it, runtime); it++)
        if (status_has_number(it->median.status) &&
            (it->line.role == ROLE_MEMORY_BANDWIDTH ||
             (it->line.role == ROLE_DECLARED_BANDWIDTH && !curve->bandwidth_name)))
            curve->bandwidth_name = it->line.name;
    const struct value *alone = &runtime->median;
    for (unsigned step = 0; step < step_count; step++) {
        const struct value *seconds = median_of(&steps[step].set, guess, curve, runtime->line.name);
        const struct value *bandwidth =
            median_of(&steps[step].set, guess, curve, curve->bandwidth_name);
        if (!seconds)
            continue;
        struct scaling_point *point = ARENA_APPEND(arena, curve->points, curve->point_count);
        if (!point)
            return error_no_memory();
        *point = (struct scaling_point){step + 1, *seconds, ratio(alone, seconds, 1),
                                        ratio(alone, seconds, 100.0 / (step + 1)),
                                        bandwidth ? *bandwidth : (struct value){0}};
        if (steps[0].has_broken_run || steps[step].has_broken_run)
            point->speed_up = point->efficiency = broken_off;
    }
    curve->saturation = curve->point_count ? find_saturation(curve) : 0;
    return 0;
}

/* Whether a profile's section is a function with enough samples for a speed-up. */
static bool has_curve(const struct series *runtime)
{
    return runtime->sampled == SAMPLED_FUNCTION && !runtime->is_nested &&
           2 * runtime->median.margin < WIDEST_RATIO_ERROR * runtime->median.number;
}

int scaling_gather(struct arena *arena, const struct cw_result *result,
                   struct scaling_curve **curves, size_t *count)
{
    *curves = NULL;
    *count = 0;
    unsigned step_count = result_step_count(result);
    struct step *steps = ARENA_NEW(arena, struct step, step_count + 1);
    if (!steps)
        return error_no_memory();
    for (unsigned step = 0; step < step_count; step++) {
        steps[step].arena = arena;
        TRY(gather_step(result, step + 1, &steps[step]));
    }
    const struct series *last = NULL;
    size_t functions = 0;
    for (size_t i = 0; i < steps[0].set.count; i++) {
        const struct series *series = &steps[0].set.series[i];
        if (series->line.role != ROLE_RUNTIME || (last && series_same_section(series, last)))
            continue;
        last = series;
        /* A profile lists its hottest functions first. */
        if (series->sampled && (!has_curve(series) || ++functions > FEW_FUNCTIONS))
            continue;
        struct scaling_curve *curve = ARENA_APPEND(arena, *curves, *count);
        if (!curve)
            return error_no_memory();
        *curve = (struct scaling_curve){.group = series->group, .region = series->region};
        TRY(trace(arena, steps, step_count, i, curve));
    }
    return 0;
}
