#include "unit.h"

#include <math.h>

#include "analysis/amdahl.h"
#include "support/macros.h"

static void the_law_is_found_again_without_a_run_on_one_cpu(void **state)
{
    (void)state;
    const struct timed_step steps[] = {{2, 5.5}, {3, 4}, {9, 2}, {18, 1.5}};
    struct amdahl_fit fit = amdahl_fit(steps, LENGTH(steps));
    assert_true(amdahl_holds(&fit) && fit.deviation < 1e-9);
    assert_true(fabs(amdahl_serial_share(&fit) - 0.1) < 1e-9);
    assert_true(fabs(amdahl_limit(&fit) - 10) < 1e-6);
}

static void a_serial_part_within_the_noise_gives_no_limit(void **state)
{
    (void)state;
    const struct timed_step noisy[] = {{1, 8}, {2, 4.1}, {4, 1.98}, {8, 1.02}};
    const struct timed_step superlinear[] = {{1, 8}, {2, 3.9}, {4, 1.9}};
    struct amdahl_fit fit = amdahl_fit(noisy, LENGTH(noisy));
    assert_true(amdahl_holds(&fit) && isnan(amdahl_limit(&fit)));
    fit = amdahl_fit(superlinear, LENGTH(superlinear));
    assert_true(amdahl_holds(&fit) && amdahl_serial_share(&fit) == 0 && isnan(amdahl_limit(&fit)));
}

static void other_shapes_are_not_taken_for_the_law(void **state)
{
    (void)state;
    const struct timed_step slower[] = {{1, 1}, {2, 2}, {4, 4}};
    const struct timed_step turning[] = {{1, 8}, {2, 4}, {4, 2}, {8, 3}, {16, 5}};
    struct amdahl_fit fit = amdahl_fit(slower, LENGTH(slower));
    assert_true(!amdahl_holds(&fit) && fit.parallel == 0);
    fit = amdahl_fit(turning, LENGTH(turning));
    assert_false(amdahl_holds(&fit));
    assert_int_equal(amdahl_fit(slower, 1).step_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_law_is_found_again_without_a_run_on_one_cpu),
        cmocka_unit_test(a_serial_part_within_the_noise_gives_no_limit),
        cmocka_unit_test(other_shapes_are_not_taken_for_the_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
