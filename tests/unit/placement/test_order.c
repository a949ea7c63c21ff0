#include "unit.h"

#include "placement/once.h"
#include "placement/order.h"

static struct arena arena;
static struct order order;

static bool read_order(const char *cpus)
{
    setenv(VARIABLE_CPUS, cpus, 1);
    setenv(VARIABLE_QUIET, "1", 1);
    return order_from_environment(&arena, &order);
}

static struct order_cursor begin(const char *cpus)
{
    require(read_order(cpus));
    return (struct order_cursor){.holders = ARENA_NEW(&arena, uintptr_t, order.list.count)};
}

static void a_full_list_of_8192_wraps_round(void **state)
{
    (void)state;
    struct order_cursor cursor = begin("4096-8191,0-4095");
    for (unsigned thread = 1; thread < 8192 + 3; thread++) {
        assert_int_equal(order_take(&order, &cursor, thread), (4096 + thread) % 8192);
        assert_int_equal(once_said() == NOTE_WRAP, thread >= 8192);
    }
}

static void free_cpus_go_before_shared_ones(void **state)
{
    (void)state;
    struct order_cursor cursor = begin("7,5,3,1");
    order_hold(&order, &cursor, 5);
    assert_int_equal(order_take(&order, &cursor, 100), 3);
    assert_int_equal(order_take(&order, &cursor, 200), 1);
    order_give_back(&order, &cursor, 100);
    assert_int_equal(order_take(&order, &cursor, 300), 3);
}

static void a_damaged_variable_places_nothing(void **state)
{
    (void)state;
    static const char *const texts[] = {"", "1,", "3-1", "0-", "x", "-1", "0-99999999999", "1 2"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_false(read_order(texts[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_list_of_8192_wraps_round),
        cmocka_unit_test(free_cpus_go_before_shared_ones),
        cmocka_unit_test(a_damaged_variable_places_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
