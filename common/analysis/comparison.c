#include "analysis/comparison.h"

#include <math.h>
#include <string.h>

#include "analysis/irregularities.h"
#include "support/status.h"
#include "support/text.h"

/* Loads differ if they stretch a run by this much more. A steady value varies by less. */
static const double NOTABLE_LOAD = 0.02, STEADY_SHARE = 0.005;

/* A value may wander so much further between the sides than it was seen to within one. */
static const double UNSEEN_WANDER = 1.5;

const char *verdict_words(const struct change *change)
{
    static const char *const names[] = {
        [VERDICT_ONLY_IN_A] = "only in A",
        [VERDICT_NOT_COUNTED] = "no value",
        [VERDICT_SAME] = "same",
        [VERDICT_WITHIN_NOISE] = "within noise",
        [VERDICT_NOISE_UNKNOWN] = "noise unknown",
        [VERDICT_CHANGED] = "changed",
    };
    return change->verdict == VERDICT_ONLY_IN_B ? change->side->only_here : names[change->verdict];
}

bool result_is_comparison(const struct cw_result *result)
{
    /* If the first round broke off before a side had run, later ones would get its letter. */
    unsigned sides = 0;
    for (size_t i = 0; i < result->run_count; i++)
        sides += result->runs[i]->is_compared && result->runs[i]->variant == sides + 1;
    return sides > 1 && sides == result_variant_count(result);
}

int comparison_add_sides(struct arena *arena, struct comparison *comparison, const char *name,
                         const struct cw_result *result)
{
    struct result_list variants = {0};
    if (result_variant_count(result) && !result_step_count(result))
        TRY(result_split_variants(arena, result, &variants));
    if (variants.count < 2)
        return ARENA_PUSH(arena, comparison->sides, comparison->side_count,
                          (struct side){name, .result = result});
    for (const struct cw_result *it = variants.items; it < variants.items + variants.count; it++) {
        const struct run *run = it->runs[0];
        name = run->is_compared && run->command ? text_shell_line(arena, run->command)
               : run->variant_label             ? run->variant_label
                                                : "";
        if (!name)
            return error_no_memory();
        TRY(ARENA_PUSH(arena, comparison->sides, comparison->side_count,
                       (struct side){name, it, .experiment = result}));
    }
    return 0;
}

static struct change change_between(const struct series *a, const struct series *b)
{
    if (!a || !b)
        return (struct change){a, b,
                               .verdict = a   ? VERDICT_ONLY_IN_A
                                          : b ? VERDICT_ONLY_IN_B
                                              : VERDICT_ABSENT};
    struct change change = {a, b, .difference = a->median, .verdict = VERDICT_NOT_COUNTED};
    const struct value *from = &a->median, *to = &b->median;
    value_absorb_quality(&change.difference, to);
    change.difference.is_count = false;
    change.percent = change.difference;
    if (!status_has_number(change.difference.status))
        return change;
    double difference = !from->is_count || !to->is_count ? to->number - from->number
                        : to->count >= from->count       ? (double)(to->count - from->count)
                                                         : -(double)(from->count - to->count);
    change.difference.number = difference;
    change.percent.number = difference ? 100 * difference / fabs(from->number) : 0;
    change.percent.margin *= 100 / fabs(from->number);
    if (!isfinite(change.percent.number))
        change.percent = (struct value){CW_STATUS_UNDEFINED, .number = NAN, .note = "A is 0"};
    return change;
}

/* Where the search for the next series of a side starts, and which of them have a change. */
struct match_state {
    size_t guess;
    bool *is_matched;
};

/* `first` is the first side that has the series. */
static int add_changes(struct arena *arena, struct comparison *comparison,
                       struct match_state *states, size_t first, const struct series *series)
{
    for (size_t i = 1; i < comparison->side_count; i++) {
        const struct series_set *set = &comparison->sides[i].set;
        const struct series *match = i < first    ? NULL
                                     : i == first ? series
                                                  : series_find(set, series, states[i].guess);
        if (match) {
            states[i].is_matched[match - set->series] = true;
            states[i].guess = (size_t)(match - set->series) + 1;
        }
        struct change change = change_between(first ? NULL : series, match);
        change.either = series;
        change.side = &comparison->sides[i];
        TRY(ARENA_PUSH(arena, comparison->changes, comparison->change_count, change));
    }
    return 0;
}

static int line_up(struct arena *arena, struct comparison *comparison)
{
    struct match_state *states = ARENA_NEW(arena, struct match_state, comparison->side_count);
    for (size_t i = 0; i < comparison->side_count; i++)
        if (!states ||
            !(states[i].is_matched = ARENA_NEW(arena, bool, comparison->sides[i].set.count)))
            return error_no_memory();
    for (size_t i = 0; i < comparison->side_count; i++) {
        const struct series_set *set = &comparison->sides[i].set;
        for (size_t j = 0; j < set->count; j++)
            if (!states[i].is_matched[j])
                TRY(add_changes(arena, comparison, states, i, &set->series[j]));
    }
    return 0;
}

static bool has_numbers(const struct change *change)
{
    return change->a && change->b && change->a->numbers.count && change->b->numbers.count;
}

/* A value that is the same in every run of a side cannot raise a false alarm by its noise. */
static bool has_noise(const struct change *change)
{
    return has_numbers(change) && (series_spread(change->a) != 0 || series_spread(change->b) != 0);
}

static bool is_asked(const struct comparison *comparison, const struct series *series)
{
    return comparison->is_asked && comparison->is_asked(comparison->context, series);
}

/*
 * Half of the risk goes to the runtime and the values that are asked about, and half to the rest.
 * So a thousand functions do not blunt the answer to the main question.
 */
static void share_risk(struct comparison *comparison)
{
    const struct series *runtime = series_set_runtime(&comparison->sides[0].set);
    size_t noisy[2] = {0};
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        change->is_main = change->either == runtime || is_asked(comparison, change->either);
        noisy[change->is_main] +=
            has_noise(change) && (change->is_main || !change->either->line.is_restated);
    }
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        change->risk = FALSE_ALARM_RISK / 2 / fmax(1, (double)noisy[change->is_main]);
    }
}

/* A profile's few samples can agree from run to run by chance, and so hide their own error. */
static double sampling_margin(const struct series *series)
{
    return 2 * series->median.margin / sqrt((double)series->sample_count);
}

static int judge(const struct comparison *comparison, struct change *change)
{
    const struct series *a = change->a, *b = change->b;
    struct shift *shift = &change->shift;
    double difference = change->difference.number;
    TRY(shift_between(a->numbers, b->numbers, change->risk, shift));
    shift_widen(shift, hypot(sampling_margin(a), sampling_margin(b)));
    /* What moved a value from one stretch of runs to the next may have moved it between sides. */
    if (shift->is_known && !sides_took_turns(comparison->sides, change->side)) {
        double wander[2];
        TRY(wander_of(a->numbers, &wander[0]));
        TRY(wander_of(b->numbers, &wander[1]));
        shift_widen(shift, UNSEEN_WANDER * fmax(wander[0], wander[1]));
    }
    bool overlaps = a->low.number <= b->high.number && b->low.number <= a->high.number;
    if (!difference)
        change->verdict = VERDICT_SAME;
    else if (shift->is_known)
        change->verdict = shift->is_real ? VERDICT_CHANGED : VERDICT_WITHIN_NOISE;
    else if (overlaps || fabs(difference) <= hypot(a->median.margin, b->median.margin))
        change->verdict = VERDICT_WITHIN_NOISE;
    else
        change->verdict = VERDICT_NOISE_UNKNOWN;
    return 0;
}

static int median_waiting(struct arena *arena, const struct cw_result *result, double *share)
{
    double *shares = ARENA_NEW(arena, double, result->run_count);
    if (!shares)
        return error_no_memory();
    for (size_t i = 0; i < result->run_count; i++)
        shares[i] = fmin(fmax(result->runs[i]->waiting_share, 0), 0.99);
    struct median median;
    TRY(median_of_numbers((struct numbers){shares, result->run_count}, &median));
    *share = median.value;
    return 0;
}

/* Sides that were measured one after the other may each have met a load of their own. */
static int weigh_load(struct arena *arena, struct comparison *comparison, struct side *side)
{
    double in_a, here;
    TRY(median_waiting(arena, comparison->sides[0].result, &in_a));
    TRY(median_waiting(arena, side->result, &here));
    double stretch = (1 - in_a) / (1 - here);
    if (!side->runtime || !side->runtime->shift.is_known ||
        sides_took_turns(comparison->sides, side) || fabs(stretch - 1) < NOTABLE_LOAD)
        return 0;
    /* Other work also slows a program in ways that are no waiting, so allow for as much again. */
    const struct shift *shift = &side->runtime->shift;
    double explained = shift->from.value * (stretch * stretch - 1);
    if (shift->low <= fmax(0, explained) && shift->high >= fmin(0, explained))
        side->load_factor = pow(fmax(stretch, 1 / stretch), 2);
    return side_warnings_add(
        arena, &comparison->warnings,
        "The load differs: A waited for a CPU %.0f%% of its time, and %s %.0f%%. That alone "
        "changes the time by %+.0f%%. With --versus, both meet the same load.",
        100 * in_a, side->letter, 100 * here, 100 * (stretch - 1));
}

static bool depends_on_load(const struct change *change)
{
    const struct median *from = &change->shift.from, *to = &change->shift.to;
    return change->either->line.role != ROLE_NONE ||
           from->deviation > STEADY_SHARE * fabs(from->value) ||
           to->deviation > STEADY_SHARE * fabs(to->value);
}

static int give_verdicts(struct arena *arena, struct comparison *comparison)
{
    const struct series *runtime = series_set_runtime(&comparison->sides[0].set);
    struct change *end = comparison->changes + comparison->change_count;
    for (struct change *change = comparison->changes; change < end; change++) {
        if (!has_numbers(change))
            continue;
        TRY(judge(comparison, change));
        if (change->a == runtime)
            comparison->sides[change->side - comparison->sides].runtime = change;
    }
    for (size_t i = 1; i < comparison->side_count; i++)
        TRY(weigh_load(arena, comparison, &comparison->sides[i]));
    for (struct change *change = comparison->changes; change < end; change++) {
        if (change->verdict == VERDICT_CHANGED && change->side->load_factor &&
            depends_on_load(change)) {
            /* A load raises a time and lowers a rate. */
            double base = change->shift.from.value, factor = change->side->load_factor;
            change->is_within_load = change->shift.low <= base * (factor - 1) &&
                                     change->shift.high >= base * (1 / factor - 1);
            change->verdict = VERDICT_NOISE_UNKNOWN;
            change->shift.is_known = false;
        }
    }
    return 0;
}

static int study_side(struct arena *arena, struct comparison *comparison, size_t index)
{
    struct side *side = &comparison->sides[index];
    side_letter(index, side->letter);
    if (!(side->only_here = arena_printf(arena, "only in %s", side->letter)))
        return error_no_memory();
    /* Of a sweep, only the last step is compared. */
    TRY(series_gather(arena, side->result, result_step_count(side->result), &side->set));
    const struct series *runtime = series_set_runtime(&side->set);
    for (size_t i = 0; i < side->set.count; i++) {
        const struct series *series = &side->set.series[i];
        if (series == runtime || is_asked(comparison, series))
            TRY(series_find_irregularities(arena, series, side->letter,
                                           &comparison->irregularities));
    }
    return 0;
}

int comparison_make(struct arena *arena, struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->side_count; i++)
        TRY(study_side(arena, comparison, i));
    TRY(sides_find_differences(arena, comparison->sides, comparison->side_count,
                               &comparison->warnings));
    TRY(line_up(arena, comparison));
    if (!comparison->change_count)
        return 0;
    share_risk(comparison);
    return give_verdicts(arena, comparison);
}

int comparison_of_result(struct arena *arena, const struct cw_result *result,
                         struct comparison *comparison)
{
    TRY(comparison_add_sides(arena, comparison, "", result));
    return comparison_make(arena, comparison);
}
