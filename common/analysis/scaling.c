#include "analysis/scaling.h"

#include <math.h>

#include "analysis/pace.h"
#include "support/error.h"
#include "support/status.h"

static const struct value broken_off = {CW_STATUS_NOT_COUNTED, .number = NAN,
                                        .note = "a run failed or was interrupted"};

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
        double fair_gain = (double)last->step / point->step - 1;
        return highest / bandwidth - 1 < fair_gain / 2 ? point->step : 0;
    }
    return 0;
}

/* Whether the first repeat was pinned to two CPUs of one core, on the host of its first rank. */
static int shares_a_core(struct arena *arena, const struct cw_result *runs)
{
    const struct run *first = runs->runs[0];
    struct idset used = {0};
    size_t cores = 0;
    for (size_t i = 0; i < runs->run_count && runs->runs[i]->repeat == first->repeat; i++) {
        if (runs->runs[i]->pinned && strcmp(runs->runs[i]->host, first->host) == 0)
            TRY(idset_add_list(arena, &used, &runs->runs[i]->cpus));
    }
    for (size_t i = 0; i < first->machine.core_count; i++) {
        struct idset core = {0};
        if (idset_add_text(arena, &core, first->machine.cores[i]) == -ENOMEM)
            return -ENOMEM;
        cores += idset_intersects(&core, &used);
    }
    return cores && cores < idset_count(&used);
}

/* The steps of a sweep, and how many of them come before the first that shares a core. */
struct sweep_steps {
    struct pace *paces;
    size_t count, on_own_cores;
};

static int fit_law(struct arena *arena, const struct sweep_steps *steps,
                   struct scaling_curve *curve)
{
    struct timed_step *times = ARENA_NEW(arena, struct timed_step, curve->point_count);
    if (!times)
        return error_no_memory();
    unsigned last =
        steps->on_own_cores ? steps->paces[steps->on_own_cores - 1].runs->runs[0]->step : 0;
    size_t count = 0;
    struct value quality = {CW_STATUS_MEASURED, .coverage = 1};
    for (size_t i = 0; i < curve->point_count && curve->points[i].step <= last; i++) {
        const struct scaling_point *point = &curve->points[i];
        if (!status_has_number(point->speed_up.status))
            continue;
        times[count++] = (struct timed_step){point->step, point->seconds.number};
        value_absorb_quality(&quality, &point->seconds);
    }
    curve->amdahl = amdahl_fit(times, count);
    if (!curve->amdahl.step_count)
        return 0;
    curve->serial_percent = curve->limit = (struct value){
        CW_STATUS_UNDEFINED, .number = NAN, .note = "Amdahl's law does not describe the times"};
    if (!amdahl_holds(&curve->amdahl))
        return 0;
    quality.margin = quality.error = 0;
    curve->serial_percent = curve->limit = quality;
    curve->serial_percent.number = 100 * amdahl_serial_share(&curve->amdahl);
    curve->limit.number = amdahl_limit(&curve->amdahl);
    if (isnan(curve->limit.number))
        curve->limit = (struct value){CW_STATUS_UNDEFINED, .number = NAN,
                                      .note = "the serial part is too small to tell"};
    return 0;
}

/* Of the section whose time is that series of the first step. */
static int trace(struct arena *arena, const struct sweep_steps *steps, size_t index,
                 struct scaling_curve *curve)
{
    const struct pace *first = steps->paces;
    const struct series *base = &first->set.series[index];
    *curve = (struct scaling_curve){base->group, base->region,
                                    .bandwidth_name = pace_bandwidth_name(first, index)};
    /* The first step of one CPU would look like one of a rank, in a job that has only one. */
    const struct run *last = first[steps->count - 1].runs->runs[0];
    curve->is_of_ranks = last->rank >= 0 && last->rank_count == last->step;
    for (const struct pace *pace = first; pace < first + steps->count; pace++) {
        const struct series *time = pace_find(pace, base, base->line.name, index);
        unsigned step = pace->runs->runs[0]->step;
        if (!time || !step)
            continue;
        struct scaling_point point = {
            step,
            pace->runs,
            time->median,
            ratio(&base->median, &time->median, 1),
            ratio(&base->median, &time->median, 100.0 * first->runs->runs[0]->step / step),
            *series_median(pace_find(pace, base, curve->bandwidth_name, index))};
        if (first->has_broken_run || pace->has_broken_run)
            point.speed_up = point.efficiency = broken_off;
        TRY(ARENA_PUSH(arena, curve->points, curve->point_count, point));
    }
    curve->saturation = curve->point_count ? find_saturation(curve) : 0;
    return fit_law(arena, steps, curve);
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
    struct sweep_steps steps = {0};
    TRY(paces_gather(arena, result, &steps.paces, &steps.count));
    for (; steps.on_own_cores < steps.count; steps.on_own_cores++) {
        struct arena scratch = {0};
        int shares = shares_a_core(&scratch, steps.paces[steps.on_own_cores].runs);
        arena_release(&scratch);
        TRY(shares);
        if (shares)
            break;
    }
    size_t functions = 0;
    for (size_t i = 0; steps.count && i < steps.paces->set.count; i++) {
        const struct series *series = &steps.paces->set.series[i];
        /* A profile lists its hottest functions first. */
        if (!pace_starts_section(steps.paces, i) ||
            (series->sampled && (!has_curve(series) || ++functions > FEW_FUNCTIONS)))
            continue;
        struct scaling_curve *curve = ARENA_APPEND(arena, *curves, *count);
        if (!curve)
            return error_no_memory();
        TRY(trace(arena, &steps, i, curve));
    }
    return 0;
}
