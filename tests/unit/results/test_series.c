#include "unit.h"

#include "analysis/comparison.h"
#include "analysis/scaling.h"
#include "sample.h"

static struct cw_result *repeated(const uint64_t *cycles, size_t count)
{
    struct cw_result *result = result_new();
    for (size_t i = 0; i < count; i++) {
        struct run *run = sample_run(result);
        run->repeat = (unsigned)i;
        sample_cpu(result, run, "cpu0", cycles[i], 10);
    }
    return result;
}

static const struct series *cycles_of(struct cw_result *result)
{
    struct series_set set;
    assert_ok(series_gather(&result->arena, result, 0, &set));
    return &set.series[CYCLES];
}

/* The ranks and levels are those of the sign test's tables. */
static void the_interval_of_the_median_follows_the_binomial(void **state)
{
    (void)state;
    const uint64_t samples[] = {7,  3,  20, 1,  5,  2,  9,  4,  8,  6,
                                19, 11, 18, 12, 17, 13, 16, 14, 15, 10};
    const struct {
        size_t count;
        double median, low, high, confidence;
    } cases[] = {{5, 5, 1, 20, 0.9375}, {10, 5.5, 2, 9, 0.9785}, {20, 10.5, 6, 15, 0.9586}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct cw_result *result = repeated(samples, cases[i].count);
        const struct series *series = cycles_of(result);
        assert_true(series->median.number == cases[i].median);
        assert_true(series->low.number == cases[i].low && series->high.number == cases[i].high);
        assert_float_equal(series->confidence, cases[i].confidence, 1e-4);
        assert_int_equal(series->samples[2].count, 20);
        result_free(result);
    }
}

static void one_uncounted_run_leaves_no_median(void **state)
{
    (void)state;
    struct cw_result *result = repeated((const uint64_t[]){1, 2, 3}, 3);
    result->runs[1]->sections[0].rows[0].counts[CYCLES] = count_scaled(0, 0, 1000000);
    assert_int_equal(cycles_of(result)->median.status, CW_STATUS_NOT_COUNTED);
    result_free(result);
}

static void a_change_counts_only_beyond_the_noise(void **state)
{
    (void)state;
    const struct {
        size_t count;
        uint64_t a[3], b[3];
        enum verdict verdict;
        double percent;
    } cases[] = {
        {3, {99, 100, 101}, {109, 110, 111}, VERDICT_CHANGED, 10},
        {3, {90, 100, 110}, {85, 95, 105}, VERDICT_WITHIN_NOISE, -5},
        {1, {100}, {200}, VERDICT_NOISE_UNKNOWN, 100},
        {2, {100, 100}, {200, 200}, VERDICT_NOISE_UNKNOWN, 100},
        {1, {0}, {0}, VERDICT_SAME, 0},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct cw_result *a = repeated(cases[i].a, cases[i].count);
        struct cw_result *b = repeated(cases[i].b, cases[i].count);
        struct comparison comparison = {(struct side[]){{.result = a}, {.result = b}},
                                        .side_count = 2};
        assert_ok(comparison_make(&a->arena, &comparison));
        assert_int_equal(comparison.changes[CYCLES].verdict, cases[i].verdict);
        assert_true(comparison.changes[CYCLES].percent.number == cases[i].percent);
        assert_int_equal(comparison.warnings.count, 0);
        result_free(a);
        result_free(b);
    }
}

static unsigned saturation_of(const double *seconds, unsigned count)
{
    struct cw_result *result = result_new();
    for (unsigned step = 1; step <= count; step++) {
        struct run *run = sample_run(result);
        run->step = step;
        run->seconds = run->sections[0].seconds = seconds[step - 1];
        sample_unit(result, run, "S0", count_exact(1000000));
    }
    struct scaling_curve *curves;
    size_t curve_count;
    assert_ok(scaling_gather(&result->arena, result, &curves, &curve_count));
    require(curve_count == 1 && curves->point_count == count);
    assert_true(curves->points[1].speed_up.number == seconds[0] / seconds[1]);
    unsigned saturation = curves->saturation;
    result_free(result);
    return saturation;
}

static void bandwidth_saturates_where_more_cpus_stop_helping(void **state)
{
    (void)state;
    assert_int_equal(saturation_of((const double[]){12, 6, 4.2, 4.1, 4, 4}, 6), 3);
    double perfect[20];
    for (size_t i = 0; i < LENGTH(perfect); i++)
        perfect[i] = 12.0 / (double)(i + 1);
    assert_int_equal(saturation_of(perfect, LENGTH(perfect)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_of_the_median_follows_the_binomial),
        cmocka_unit_test(one_uncounted_run_leaves_no_median),
        cmocka_unit_test(a_change_counts_only_beyond_the_noise),
        cmocka_unit_test(bandwidth_saturates_where_more_cpus_stop_helping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
