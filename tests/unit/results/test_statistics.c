/* The statistics against published tables, and their error rates on seeded samples. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/statistics.h"
#include "support/macros.h"

enum { MOST_RUNS = 400, TRIALS = 4000 };

#define NUMBERS(...)                                                                               \
    ((struct numbers){(const double[]){__VA_ARGS__}, LENGTH(((const double[]){__VA_ARGS__}))})

static unsigned short seed[3];

static int start_seed(void **state)
{
    (void)state;
    seed[0] = 1, seed[1] = 2, seed[2] = 3;
    return 0;
}

/* Each draws a value near 100 with a noise of about 2%. */
typedef double noise_model(void);

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return 100 + 2 * radius * cos(2 * M_PI * erand48(seed));
}

static double skewed(void)
{
    return 98 - 2 * log(1 - erand48(seed));
}

static double with_outliers(void)
{
    double factor = erand48(seed) < 0.05 ? 3 : 1;
    return factor * normal();
}

static double in_two_clusters(void)
{
    double factor = erand48(seed) < 0.5 ? 2 : 1;
    return factor * normal();
}

static double tied(void)
{
    return floor(3 * erand48(seed));
}

static struct shift shift_of(struct numbers from, struct numbers to, double risk)
{
    struct shift shift;
    assert_ok(shift_between(from, to, risk, &shift));
    return shift;
}

static struct shift draw_shift(noise_model *draw, size_t runs, double factor, double risk)
{
    double from[MOST_RUNS], to[MOST_RUNS];
    for (size_t i = 0; i < runs; i++) {
        from[i] = draw();
        to[i] = factor * draw();
    }
    return shift_of((struct numbers){from, runs}, (struct numbers){to, runs}, risk);
}

static double share_found(noise_model *draw, size_t runs, double factor, double risk)
{
    unsigned found = 0;
    for (int i = 0; i < TRIALS; i++)
        found += draw_shift(draw, runs, factor, risk).is_real;
    return (double)found / TRIALS;
}

/* Ten against ten: tables of Mann and Whitney's U allow 23 pairs at 5%, and 16 at 1%. */
static void ranks_follow_the_tables(void **state)
{
    (void)state;
    const struct numbers from = NUMBERS(0, 10, 20, 30, 40, 50, 60, 70, 80, 90);
    const struct {
        struct numbers to;
        double p_value;
    } cases[] = {
        {NUMBERS(91, 92, 93, 94, 95, 96, 97, 98, 99, 100), 2.0 / 184756},
        {NUMBERS(-1, 31, 93, 94, 95, 96, 97, 98, 99, 100), 0.008931}, /* 16 pairs */
        {NUMBERS(-1, 21, 93, 94, 95, 96, 97, 98, 99, 100), 0.011496},
        {NUMBERS(-2, -1, 61, 94, 95, 96, 97, 98, 99, 100), 0.043257}, /* 23 */
        {NUMBERS(-2, -1, 51, 94, 95, 96, 97, 98, 99, 100), 0.052426},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_float_equal(shift_of(from, cases[i].to, 0.05).p_value, cases[i].p_value, 1e-6);
        assert_int_equal(shift_of(from, cases[i].to, 0.05).is_real, cases[i].p_value < 0.05);
        assert_int_equal(shift_of(cases[i].to, from, 0.01).is_real, cases[i].p_value < 0.01);
    }
}

/* The standard error is the root of 2/3, and tables give t = 4.604 for 4 degrees and 1%. */
static void few_runs_that_lie_apart_follow_students_t(void **state)
{
    (void)state;
    struct shift shift = shift_of(NUMBERS(-1, 0, 1), NUMBERS(9, 10, 11), 0.01);
    assert_float_equal(shift.high, 10 + 4.604 * sqrt(2.0 / 3), 1e-3);
    assert_float_equal(shift.low, 10 - 4.604 * sqrt(2.0 / 3), 1e-3);
    assert_true(shift.is_real);
    assert_false(shift_of(NUMBERS(1, 2), NUMBERS(9, 10, 11), 0.01).is_known);
}

static void a_cold_run_hides_no_doubling(void **state)
{
    (void)state;
    struct shift shift =
        shift_of(NUMBERS(3.1, 1.01, 0.99, 1.02, 1.0), NUMBERS(1.97, 2.01, 1.98, 2.02, 1.96), 0.005);
    assert_true(shift.is_real && shift.low > 0.85 && shift.high < 1.1);
    assert_true(is_outlier(&shift.from, 3.1) && !is_outlier(&shift.from, 1.02));
}

static void a_wild_run_makes_no_change(void **state)
{
    (void)state;
    assert_false(
        shift_of(NUMBERS(1, 1.01, 0.99, 1.02, 1), NUMBERS(1, 1.02, 90, 0.98, 1.01), 0.05).is_real);
}

static void false_alarms_keep_to_the_risk(void **state)
{
    (void)state;
    const size_t runs[] = {3, 5, 7, 10, 50};
    noise_model *const models[] = {normal, skewed, with_outliers, in_two_clusters, tied};
    for (size_t i = 0; i < LENGTH(runs); i++) {
        for (size_t j = 0; j < LENGTH(models); j++) {
            /* In few runs, chance alone can put each side into a cluster of its own. */
            bool is_beyond_few_runs =
                runs[i] < 7 && (models[j] == in_two_clusters || models[j] == tied);
            double share = share_found(models[j], runs[i], 1, 0.005);
            if (share > (is_beyond_few_runs ? 0.035 : 0.009))
                fail_msg("model %zu with %zu runs has %g false alarms", j, runs[i], share);
        }
    }
}

static void ten_runs_find_ten_per_cent(void **state)
{
    (void)state;
    assert_true(share_found(normal, 10, 1.1, 0.005) > 0.99);
    assert_true(share_found(skewed, 10, 1.1, 0.005) > 0.99);
    assert_true(share_found(with_outliers, 10, 1.1, 0.005) > 0.9);
}

static void the_interval_holds_the_true_change(void **state)
{
    (void)state;
    for (size_t runs = 5; runs <= 80; runs *= 4) {
        unsigned held = 0;
        for (int i = 0; i < TRIALS; i++) {
            struct shift shift = draw_shift(normal, runs, 2, 0.05);
            held += shift.low <= shift.from.value && shift.from.value <= shift.high;
        }
        assert_in_range(held, 0.94 * TRIALS, 0.985 * TRIALS);
    }
}

static void as_many_runs_as_are_called_for_find_the_change(void **state)
{
    (void)state;
    double needed[101];
    for (size_t i = 0; i < LENGTH(needed); i++) {
        struct shift pilot = draw_shift(normal, 10, 1, 0.005);
        needed[i] = shift_runs_needed(&pilot, 2, 0.005);
    }
    struct median usual;
    assert_ok(median_of_numbers((struct numbers){needed, LENGTH(needed)}, &usual));
    assert_true(share_found(normal, (size_t)usual.value, 1.02, 0.005) > 0.85);
    assert_true(share_found(normal, (size_t)usual.value / 2, 1.02, 0.005) < 0.75);
}

static void drift_is_told_from_noise(void **state)
{
    (void)state;
    unsigned found[2] = {0};
    for (int i = 0; i < 2 * TRIALS; i++) {
        double items[20];
        for (size_t run = 0; run < LENGTH(items); run++)
            items[run] = normal() + i % 2 * (double)run;
        struct shift drift;
        assert_ok(drift_of((struct numbers){items, LENGTH(items)}, &drift));
        found[i % 2] += drift.is_real;
    }
    assert_true(found[0] < 0.015 * TRIALS && found[1] > 0.95 * TRIALS);
}

static void a_stretch_of_slow_runs_wanders_and_one_does_not(void **state)
{
    (void)state;
    double range;
    assert_ok(wander_of(NUMBERS(1, 1, 1, 9, 1, 1, 1, 1), &range));
    assert_true(range == 0);
    assert_ok(wander_of(NUMBERS(1, 1, 1, 1, 1, 1, 3, 3), &range));
    assert_true(range == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_follow_the_tables),
        cmocka_unit_test(few_runs_that_lie_apart_follow_students_t),
        cmocka_unit_test(a_cold_run_hides_no_doubling),
        cmocka_unit_test(a_wild_run_makes_no_change),
        cmocka_unit_test_setup(false_alarms_keep_to_the_risk, start_seed),
        cmocka_unit_test_setup(ten_runs_find_ten_per_cent, start_seed),
        cmocka_unit_test_setup(the_interval_holds_the_true_change, start_seed),
        cmocka_unit_test_setup(as_many_runs_as_are_called_for_find_the_change, start_seed),
        cmocka_unit_test_setup(drift_is_told_from_noise, start_seed),
        cmocka_unit_test(a_stretch_of_slow_runs_wanders_and_one_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
