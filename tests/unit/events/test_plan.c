#include "unit.h"

#include <stdio.h>

#include "events/plan.h"

struct fixture {
    struct cw_machine *machine;
    struct catalog *catalog;
};

static int set_up(void **state)
{
    static struct fixture fixture;
    *state = &fixture;
    unsetenv("COREWISE_PATH");
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("HOME");
    TRY(machine_load("tests/machines/icelake-2x36.xml", 0, &fixture.machine));
    return catalog_load(fixture.machine, &fixture.catalog);
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    catalog_free(fixture->catalog);
    machine_free(fixture->machine);
    return 0;
}

static void bare_quantities_make_the_last_group(void **state)
{
    struct fixture *fixture = *state;
    struct plan_request request = {(const char *[]){"OS"}, 1,
                                   .quantities = (const char *[]){"dp_flops", "cycles"},
                                   .quantity_count = 2};
    struct plan *plan;
    assert_ok(plan_make(fixture->catalog, &request, &plan));
    assert_int_equal(plan->group_count, 2);
    for (size_t i = 0; i < request.quantity_count; i++) {
        assert_string_equal(plan->groups[1].quantities[i].name, request.quantities[i]);
        assert_string_equal(plan->groups[1].metrics[i].name, request.quantities[i]);
    }
    plan_free(plan);
    request.quantities = (const char *[]){"cycles", "dp_flop"};
    assert_refused(plan_make(fixture->catalog, &request, &plan), "did you mean dp_flops?");
    assert_null(plan);
}

static void lists_and_runtimes_are_known_without_their_names(void **state)
{
    struct plan_request request = {(const char *[]){"OS", "page-faults"}, .group_count = 2};
    struct plan *plan;
    assert_ok(plan_make(((struct fixture *)*state)->catalog, &request, &plan));
    assert_false(plan->groups[0].is_event_list);
    struct group list;
    assert_ok(group_copy(&plan->arena, &list, &plan->groups[1]));
    assert_true(list.is_event_list);
    const char *const formulas[] = {"time", "(TIME)", "2*time", "nominal_hz"};
    for (size_t i = 0; i < LENGTH(formulas); i++) {
        struct derived metric = {formulas[i], .formula.text = formulas[i]};
        int index = group_add_metric(&plan->arena, &list, &metric);
        assert_true(index >= 0);
        assert_int_equal(metric_is_runtime(&list.metrics[index]), i < 2);
    }
    plan_free(plan);
}

static void a_plan_outlives_its_catalog(void **state)
{
    struct catalog *catalog;
    struct plan *plan;
    assert_ok(catalog_load(((struct fixture *)*state)->machine, &catalog));
    struct plan_request request = {(const char *[]){"MEM"}, .group_count = 1};
    assert_ok(plan_make(catalog, &request, &plan));
    catalog_free(catalog);
    const struct batch *last = &plan->batches[plan->batch_count - 1];
    assert_string_equal(plan->groups[0].name, "MEM");
    assert_string_equal(last->pmu, "uncore_imc");
    assert_string_equal(last->unit, "S1");
    assert_true(idset_has(&last->cpus, 36));
    plan_free(plan);
}

static void check_batch(const struct batch *batch, unsigned *seen)
{
    size_t narrow = 0, general = 0, top_down = 0;
    for (size_t i = 0; i < batch->counter_count; i++) {
        uint64_t event = batch->counters[i].config & 0xff;
        narrow += event == 0x51;
        general += event != 0;
        top_down += batch->counters[i].config >= 0x8000 && event == 0;
        seen[batch->counters[i].event]++;
    }
    assert_in_range(narrow, 0, 4);
    assert_in_range(general, 0, 8);
    assert_true(!top_down || batch->counters[0].config == 0x400);
}

/* Ice Lake has 8 counters, of which event 0x51 can use 4; top-down events follow the slots. */
static void any_list_is_split_into_groups_that_fit(void **state)
{
    enum { MOST = 40 };
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        char list[MOST * 8] = "r1c4", *end = list + strlen(list);
        for (unsigned i = 2, count = (unsigned)rand_r(&seed) % MOST; i < count; i++) {
            unsigned choice = (unsigned)rand_r(&seed) % 3;
            unsigned code =
                choice == 0 && i < 6 ? (0x7e + i) << 8 : i << 8 | (choice == 1 ? 0x51 : 0xc7);
            end += sprintf(end, ",r%x", code);
        }
        struct plan_request request = {(const char *[]){list}, .group_count = 1};
        struct plan *plan;
        assert_ok(plan_make(((struct fixture *)*state)->catalog, &request, &plan));
        unsigned seen[MOST + 1] = {0};
        for (size_t i = 0; i < plan->batch_count; i++)
            check_batch(&plan->batches[i], seen);
        for (size_t i = 0; i < plan->groups[0].event_count; i++)
            assert_int_equal(seen[i], 1);
        plan_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bare_quantities_make_the_last_group),
        cmocka_unit_test(lists_and_runtimes_are_known_without_their_names),
        cmocka_unit_test(a_plan_outlives_its_catalog),
        cmocka_unit_test(any_list_is_split_into_groups_that_fit),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
