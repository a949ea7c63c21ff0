#include <stdlib.h>

#include "analysis/quantile.h"
#include "support/macros.h"
#include "unit.h"

static void selection_agrees_with_sorting(void **state)
{
    (void)state;
    struct ranked items[60], sorted[LENGTH(items)];
    for (size_t count = 1; count <= LENGTH(items); count++) {
        for (size_t place = 0; place < count; place++) {
            for (size_t i = 0; i < count; i++)
                sorted[i] = items[i] = (struct ranked){(double)(i * 37 % (place + 1)), i};
            qsort(sorted, count, sizeof *sorted, ranked_descending);
            assert_int_equal(select_descending(items, count, place).index, sorted[place].index);
            for (size_t i = 0; i < place; i++)
                assert_true(ranked_descending(&items[i], &items[place]) < 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(selection_agrees_with_sorting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
