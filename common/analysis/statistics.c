/*
 * A shift is judged by ranks (Mann and Whitney's test, with the interval of Hodges and Lehmann),
 * which holds for any distribution and gives one wild run little weight. But ranks say no more of
 * two samples than that they lie apart, and for five runs a side that happens by chance once in
 * 126 times, however wide the gap. So where they do lie apart, but for at most one outlier, Welch's
 * t test weighs the gap against the noise. Positive numbers are compared by their logarithms, since
 * noise grows with a value and a change is told in per cent.
 */
#include "analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "support/arena.h"
#include "support/sorted.h"

static const double DEVIATIONS_PER_MAD = 1.4826;
static const double OUTLIER_DEVIATIONS = 5, OUTLIER_SHARE = 0.05, DRIFT_SHARE = 0.02;
static const double MISS_RISK = 0.1, MOST_RUNS_NEEDED = 1e9;

enum { FEWEST_FOR_OUTLIER = 4, MOST_EXACT_PAIRS = 1600, BISECTIONS = 64 };

/*
 * The k-th lowest and k-th highest of n numbers enclose the true median unless fewer than k fall
 * on one side of it, whatever their distribution. Gives the largest k - 1 that holds at 95%.
 */
size_t median_margin(size_t count, double *confidence)
{
    double log_chance = (double)count * log(0.5), tail = exp(log_chance);
    for (size_t margin = 0;; margin++) {
        *confidence = 1 - 2 * tail;
        log_chance += log((double)(count - margin) / (double)(margin + 1));
        tail += exp(log_chance);
        if (1 - 2 * tail < 0.95)
            return margin;
    }
}

/* Gives the numbers in ascending order, or NULL if memory has run out. */
static double *sort_and_describe(struct arena *arena, struct numbers numbers, struct median *median)
{
    size_t count = numbers.count;
    double *sorted = arena_copy(arena, numbers.items, count, sizeof *sorted);
    double *distances = ARENA_NEW(arena, double, count);
    if (!sorted || !distances)
        return NULL;
    *median = (struct median){median_of_sorted(sort_numbers(sorted, count), count), .count = count};
    size_t margin = median_margin(count, &median->confidence);
    median->low = sorted[margin];
    median->high = sorted[count - 1 - margin];
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(sorted[i] - median->value);
    median->deviation =
        DEVIATIONS_PER_MAD * median_of_sorted(sort_numbers(distances, count), count);
    return sorted;
}

int median_of_numbers(struct numbers numbers, struct median *median)
{
    struct arena scratch = {0};
    int outcome = sort_and_describe(&scratch, numbers, median) ? 0 : error_no_memory();
    arena_release(&scratch);
    return outcome;
}

bool is_outlier(const struct median *median, double number)
{
    double distance = fabs(number - median->value);
    return median->count >= FEWEST_FOR_OUTLIER &&
           distance > OUTLIER_DEVIATIONS * median->deviation &&
           distance > OUTLIER_SHARE * fabs(median->value);
}

/* The chance that Student's t, or with INFINITY a normal variable, lies further than t from 0. */
static double tails_beyond(double t, double freedom)
{
    if (isinf(freedom))
        return erfc(t / M_SQRT2);
    /* That is the incomplete beta function, whose series converges fast below one half. */
    double x = freedom / (freedom + t * t), a = freedom / 2, b = 0.5;
    bool is_mirrored = x > 0.5;
    if (is_mirrored) {
        x = 1 - x;
        b = a;
        a = 0.5;
    }
    int sign;
    double term = exp(a * log(x) + b * log1p(-x) + lgamma_r(a + b, &sign) - lgamma_r(a + 1, &sign) -
                      lgamma_r(b, &sign));
    if (!term)
        return is_mirrored && t < 1;
    double sum = 0;
    for (unsigned i = 0; term > 1e-16 * sum; i++) {
        sum += term;
        term *= x * (a + b + i) / (a + 1 + i);
    }
    return is_mirrored ? fmax(0, 1 - sum) : sum;
}

/* The inverse of tails_beyond(). */
static double quantile(double risk, double freedom)
{
    double low = 0, high = 1;
    while (tails_beyond(high, freedom) > risk)
        high *= 2;
    while (high - low > 1e-6 * high) {
        double middle = (low + high) / 2;
        *(tails_beyond(middle, freedom) > risk ? &low : &high) = middle;
    }
    return high;
}

/* What one test makes of two sorted samples. An interval that it cannot give is infinite. */
struct test_result {
    double p_value, low, high;
};

/* The pairs of a number from each side in which the second exceeds the first by at most `limit`. */
static size_t pairs_up_to(struct numbers from, struct numbers to, double limit)
{
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < from.count; i++) {
        while (j < to.count && to.items[j] - from.items[i] <= limit)
            j++;
        pairs += j;
    }
    return pairs;
}

/* The difference that has `below` others before it, found without listing all pairs. */
static double nth_difference(struct numbers from, struct numbers to, size_t below)
{
    double low = to.items[0] - from.items[from.count - 1];
    double high = to.items[to.count - 1] - from.items[0];
    if (pairs_up_to(from, to, low) > below)
        return low;
    for (int i = 0; i < BISECTIONS; i++) {
        /* Ties make 0 common, and it must come out exactly. */
        double middle = low < 0 && high > 0 ? 0 : (low + high) / 2;
        *(pairs_up_to(from, to, middle) > below ? &high : &low) = middle;
    }
    return high;
}

/* For each number of pairs, the chance that no more are out of order, in either direction. */
struct rank_chances {
    size_t n, m;
    double exact[MOST_EXACT_PAIRS / 2 + 1];
};

/* The ways to order two samples with u such pairs are the coefficients of a Gaussian binomial. */
static void work_out_chances(struct rank_chances *chances)
{
    size_t half = chances->n * chances->m / 2;
    double *ways = chances->exact, all = 1;
    ways[0] = 1;
    for (size_t i = 1; i <= chances->n; i++) {
        for (size_t u = half; u >= chances->m + i; u--)
            ways[u] -= ways[u - chances->m - i];
        for (size_t u = i; u <= half; u++)
            ways[u] += ways[u - i];
        all *= (double)(chances->m + i) / (double)i;
    }
    for (size_t u = 0; u <= half; u++)
        ways[u] = 2 * ways[u] / all + (u ? ways[u - 1] : 0);
}

static double chance_of_disorder(const struct rank_chances *chances, size_t disorder)
{
    size_t pairs = chances->n * chances->m;
    if (2 * disorder >= pairs)
        return 1;
    if (pairs <= MOST_EXACT_PAIRS)
        return fmin(1, chances->exact[disorder]);
    double deviation = sqrt((double)pairs * (double)(chances->n + chances->m + 1) / 12);
    return tails_beyond(((double)pairs / 2 - (double)disorder - 0.5) / deviation, INFINITY);
}

/* A tie counts against a shift, so the interval leaves out 0 just if the chance is small enough. */
static struct test_result test_ranks(struct numbers from, struct numbers to, double risk)
{
    struct rank_chances chances = {from.count, .m = to.count};
    size_t pairs = from.count * to.count;
    if (pairs <= MOST_EXACT_PAIRS)
        work_out_chances(&chances);
    size_t not_up = pairs_up_to(from, to, 0), not_down = pairs_up_to(to, from, 0);
    struct test_result result = {
        chance_of_disorder(&chances, not_up < not_down ? not_up : not_down), -INFINITY, INFINITY};
    if (chance_of_disorder(&chances, 0) > risk)
        return result;
    size_t allowed = 0;
    for (size_t too_many = pairs; too_many - allowed > 1;) {
        size_t middle = (allowed + too_many) / 2;
        *(chance_of_disorder(&chances, middle) > risk ? &too_many : &allowed) = middle;
    }
    result.low = nth_difference(from, to, allowed);
    result.high = -nth_difference(to, from, allowed);
    return result;
}

/* Gives the mean, and its squared standard error. */
static double mean_of(struct numbers numbers, double *variance)
{
    double count = (double)numbers.count, mean = 0, squares = 0;
    for (size_t i = 0; i < numbers.count; i++) {
        double step = numbers.items[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (numbers.items[i] - mean);
    }
    *variance = squares / (count - 1) / count;
    return mean;
}

static struct test_result test_means(struct numbers from, struct numbers to, double risk)
{
    double a, b, difference = mean_of(to, &b) - mean_of(from, &a), error = sqrt(a + b);
    if (!error)
        return (struct test_result){!difference, difference, difference};
    double share = a / (a + b);
    double freedom = 1 / (share * share / (double)(from.count - 1) +
                          (1 - share) * (1 - share) / (double)(to.count - 1));
    double margin = quantile(risk, freedom) * error;
    return (struct test_result){tails_beyond(fabs(difference) / error, freedom),
                                difference - margin, difference + margin};
}

/* Sorted numbers without the furthest from their median, if that is an outlier. */
static struct numbers without_outlier(struct numbers sorted, const struct median *median)
{
    double lowest = sorted.items[0], highest = sorted.items[sorted.count - 1];
    bool is_low = median->value - lowest > highest - median->value;
    if (!is_outlier(median, is_low ? lowest : highest))
        return sorted;
    return (struct numbers){sorted.items + is_low, sorted.count - 1};
}

static bool lie_apart(struct numbers a, struct numbers b)
{
    return a.items[a.count - 1] < b.items[0] || b.items[b.count - 1] < a.items[0];
}

static bool lacks_end(struct numbers part, struct numbers whole, bool upper)
{
    return part.count < whole.count && (part.items == whole.items) == upper;
}

static void take_logarithms(double *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i] = log(items[i]);
}

static void judge(double *from_items, double *to_items, double risk, struct shift *shift)
{
    struct numbers from = {from_items, shift->from.count}, to = {to_items, shift->to.count};
    struct numbers usual_from = without_outlier(from, &shift->from),
                   usual_to = without_outlier(to, &shift->to);
    bool is_ratio = from_items[0] > 0 && to_items[0] > 0;
    if (is_ratio) {
        take_logarithms(from_items, from.count);
        take_logarithms(to_items, to.count);
    }
    struct test_result result = test_ranks(from, to, risk);
    /* An outlier of each side that lies towards the other is a sign of two clusters. */
    bool is_rise = shift->to.value > shift->from.value;
    bool is_apart = lie_apart(usual_from, usual_to) &&
                    !(lacks_end(usual_from, from, is_rise) && lacks_end(usual_to, to, !is_rise));
    if (result.p_value > risk && (is_apart || isinf(result.low))) {
        result = test_means(usual_from, usual_to, risk);
        if (!is_apart) {
            /* The t test only lends its interval here, and cannot find a shift. */
            result = (struct test_result){test_ranks(from, to, risk).p_value, fmin(result.low, 0),
                                          fmax(result.high, 0)};
        }
    }
    double base = shift->from.value;
    shift->low = is_ratio ? base * expm1(result.low) : result.low;
    if (to_items[0] >= 0 && !is_ratio)
        shift->low = fmax(shift->low, -base);
    shift->high = is_ratio ? base * expm1(result.high) : result.high;
    shift->p_value = result.p_value;
    shift->is_known = isfinite(shift->low) && isfinite(shift->high) && isfinite(result.p_value);
    shift_widen(shift, 0);
}

bool shift_percent_interval(const struct shift *shift, double *low, double *high)
{
    *low = 100 * shift->low / fabs(shift->from.value);
    *high = 100 * shift->high / fabs(shift->from.value);
    return shift->is_known && isfinite(*low) && isfinite(*high);
}

void shift_widen(struct shift *shift, double margin)
{
    if (!shift->is_known)
        return;
    double difference = shift->to.value - shift->from.value;
    shift->low = fmin(shift->low, difference - margin);
    shift->high = fmax(shift->high, difference + margin);
    shift->is_real = shift->low > 0 || shift->high < 0;
}

int shift_between(struct numbers from, struct numbers to, double risk, struct shift *shift)
{
    struct arena scratch = {0};
    *shift = (struct shift){0};
    double *from_items = sort_and_describe(&scratch, from, &shift->from);
    double *to_items = sort_and_describe(&scratch, to, &shift->to);
    if (from_items && to_items && from.count >= FEWEST_RUNS && to.count >= FEWEST_RUNS)
        judge(from_items, to_items, risk, shift);
    arena_release(&scratch);
    return from_items && to_items ? 0 : error_no_memory();
}

/*
 * The usual formula for a t test, and a twentieth more, which is what ranks cost. Where the runs
 * fall into clusters, the interval is wider than their deviation says, and then tells the noise.
 */
double shift_runs_needed(const struct shift *shift, double size, double risk)
{
    double runs = fmin((double)shift->from.count, (double)shift->to.count);
    double sure = quantile(risk, INFINITY), found = quantile(2 * MISS_RISK, INFINITY);
    double noise =
        fmax(hypot(shift->from.deviation, shift->to.deviation),
             (shift->high - shift->low) / 2 * sqrt(runs) / quantile(risk, fmax(1, runs - 1)));
    double needed = ceil(1.05 * pow((sure + found) * noise / size, 2) + sure * sure / 2);
    return fmin(needed, MOST_RUNS_NEEDED);
}

int wander_of(struct numbers numbers, double *range)
{
    enum { SHORTEST = 3, STARTS_PER_LENGTH = 4 };
    size_t length = numbers.count / 5 > SHORTEST ? numbers.count / 5 : SHORTEST;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i + length <= numbers.count; i += 1 + length / STARTS_PER_LENGTH) {
        struct median median;
        TRY(median_of_numbers((struct numbers){numbers.items + i, length}, &median));
        lowest = fmin(lowest, median.value);
        highest = fmax(highest, median.value);
    }
    *range = fmax(0, highest - lowest);
    return 0;
}

int drift_of(struct numbers numbers, struct shift *drift)
{
    size_t half = numbers.count > 1 ? numbers.count / 2 : 1;
    TRY(shift_between((struct numbers){numbers.items, half},
                      (struct numbers){numbers.items + numbers.count - half, half},
                      FALSE_ALARM_RISK, drift));
    drift->is_real &=
        fabs(drift->to.value - drift->from.value) >= DRIFT_SHARE * fabs(drift->from.value);
    return 0;
}
