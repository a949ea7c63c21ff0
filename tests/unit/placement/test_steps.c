#include "unit.h"

#include "placement/steps.h"

static struct arena arena;

static struct cw_machine *load(const char *name)
{
    struct cw_machine *machine;
    assert_ok(machine_load(arena_printf(&arena, "tests/machines/%s", name),
                           MACHINE_CACHES | MACHINE_KINDS, &machine));
    return machine;
}

static const char *order_of(const char *expression)
{
    struct cw_machine *machine = load("small-split-siblings.xml");
    struct cpu_list cpus;
    assert_ok(steps_order_cpus(machine, &arena, expression, &cpus));
    machine_free(machine);
    return cpu_list_text(&arena, &cpus);
}

static void whole_domains_give_cores_before_siblings(void **state)
{
    (void)state;
    assert_string_equal(order_of("N"), "0-15");
    assert_string_equal(order_of(" s1: @ S0"), "4-7,0-3,12-15,8-11");
    assert_string_equal(order_of("E:N:4"), "0,8,1,9");
    assert_string_equal(order_of("0,8,1"), "0,8,1");
    assert_string_equal(order_of("S:scatter:4"), "0,4,1,5");
}

static const char *steps_of(const char *name, const char *expression)
{
    struct cw_machine *machine = load(name);
    struct cpu_list cpus;
    struct idset steps = {0};
    assert_ok(steps_order_cpus(machine, &arena, expression, &cpus));
    assert_ok(steps_for_cpus(machine, &arena, &cpus, &steps));
    machine_free(machine);
    return idset_text(&arena, &steps);
}

static void long_lists_stop_at_the_ends_of_domains(void **state)
{
    (void)state;
    assert_string_equal(steps_of("guest.xml", "S0"), "1-8");
    assert_string_equal(steps_of("guest.xml", "N"), "1-2,4,6,8,16");
    assert_string_equal(steps_of("hybrid-4p8e.xml", "N"), "1-4,6,8,12,16");
    assert_string_equal(steps_of("icelake-2x36.xml", "M0"), "1-4,6,8,12,18");
    assert_string_equal(steps_of("icelake-2x36.xml", "N"), "1-4,6,8,12,18,36,54,72");
    assert_string_equal(steps_of("large-2x64x2.txt", "N"),
                        "1-4,6,8,12,16,32,48,64,80,96,112,128,256");
}

static const char *rank_steps(unsigned ranks, unsigned hosts)
{
    struct idset steps = {0};
    assert_ok(steps_for_ranks(&arena, ranks, hosts, &steps));
    return idset_text(&arena, &steps);
}

static void ranks_double_and_then_hosts(void **state)
{
    (void)state;
    assert_string_equal(rank_steps(1, 1), "1");
    assert_string_equal(rank_steps(12, 1), "1-2,4,8,12");
    assert_string_equal(rank_steps(36, 6), "1-2,4,6,12,24,36");
    assert_string_equal(rank_steps(5, 8), "1-2,4-5");
}

static void a_list_holds_counts_from_one(void **state)
{
    (void)state;
    struct idset steps = {0};
    assert_ok(steps_parse(&arena, "8,1,2-4,2", &steps));
    assert_string_equal(idset_text(&arena, &steps), "1-4,8");
    const char *const wrong[] = {"0,1", "1,,2", "4-2", "two", "-1", "70000", ""};
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_refused(steps_parse(&arena, wrong[i], &(struct idset){0}), "such as 1,2,4,8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_domains_give_cores_before_siblings),
        cmocka_unit_test(long_lists_stop_at_the_ends_of_domains),
        cmocka_unit_test(ranks_double_and_then_hosts),
        cmocka_unit_test(a_list_holds_counts_from_one),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
