#include "unit.h"

#include "launch/audit_json.h"
#include "launch/findings.h"

static struct arena arena;

/* Two busy threads, one on each of the first two nodes, and so many MiB on each. */
static struct audit *audit_of(int64_t first_mib, int64_t second_mib)
{
    const struct observation seen[] = {
        {OBSERVED_THREAD, .thread = {7, 8, 1, "worker", 1000000000, AUDIT_UNKNOWN, 0}},
        {OBSERVED_ALLOWED, .allowed = {4, 4}},
        {OBSERVED_STAY, .stay = {4, 1000000000, 1}},
        {OBSERVED_THREAD, .thread = {7, 7, 0, "main\xff", 1000000000, 2, 0}},
        {OBSERVED_ALLOWED, .allowed = {0, 0}},
        {OBSERVED_STAY, .stay = {0, 1000000000, 1}},
        {OBSERVED_PAGES, .pages = {0, first_mib << 8, first_mib << 20}},
        {OBSERVED_PAGES, .pages = {1, second_mib << 8, second_mib << 20}},
        {OBSERVED_END, .end = {100, true}},
    };
    const struct placement placement = {.cpus = {(unsigned[]){0, 4}, 2}};
    struct cw_machine *machine;
    struct audit *audit;
    assert_ok(machine_load("tests/machines/guest.xml", 0, &machine));
    assert_refused(findings_from_observations(seen, 2, machine, &placement, &arena, &audit),
                   "incomplete");
    assert_ok(findings_from_observations(seen, LENGTH(seen), machine, &placement, &arena, &audit));
    machine_free(machine);
    return audit;
}

static void memory_that_follows_the_work_is_not_remote(void **state)
{
    (void)state;
    const struct audit *audit = audit_of(100, 100);
    assert_int_equal(audit->warning_count, 0);
    assert_string_equal(audit->threads[0].name, "main\\xff");
    assert_true(audit->nodes[1].local && !audit->nodes[2].local);
}

static void memory_touched_by_one_thread_is(void **state)
{
    (void)state;
    const struct audit *audit = audit_of(200, 0);
    require(audit->warning_count == 1);
    assert_contains(audit->warnings[0].text, "50% of the memory was remote");
}

/* A second thread beside one of 50 ms, both of which wanted CPU 0 in most samples. */
static size_t warnings_beside(int64_t second_ns)
{
    const struct observation seen[] = {
        {OBSERVED_THREAD, .thread = {7, 7, 0, "main", 50000000, 0, 0}},
        {OBSERVED_ALLOWED, .allowed = {0, 0}},
        {OBSERVED_STAY, .stay = {0, 50000000, 15}},
        {OBSERVED_THREAD, .thread = {7, 8, 1, "second", second_ns, 0, 0}},
        {OBSERVED_ALLOWED, .allowed = {0, 0}},
        {OBSERVED_STAY, .stay = {0, second_ns, 15}},
        {OBSERVED_END, .end = {20, true}},
    };
    const struct placement placement = {.cpus = {(unsigned[]){0}, 1}};
    struct cw_machine *machine;
    struct audit *audit;
    assert_ok(machine_load("tests/machines/guest.xml", 0, &machine));
    assert_ok(findings_from_observations(seen, LENGTH(seen), machine, &placement, &arena, &audit));
    machine_free(machine);
    return audit->warning_count;
}

static void a_helper_that_waits_on_a_loaded_host_is_not_busy(void **state)
{
    (void)state;
    assert_int_equal(warnings_beside(1400000), 0);
    assert_int_equal(warnings_beside(15000000), 1);
}

static void json_comes_back_the_same(void **state)
{
    (void)state;
    json_t *written = audit_to_json(audit_of(200, 0));
    struct audit *read;
    assert_ok(audit_from_json(&arena, written, &read));
    assert_int_equal(read->threads[1].migrations, AUDIT_UNKNOWN);
    json_t *again = audit_to_json(read);
    assert_true(json_equal(written, again));
    json_decref(written);
    json_decref(again);
}

static void damaged_json_is_refused(void **state)
{
    (void)state;
    static const char *const keys[] = {"process", "name", "allowed", "cpu_ns"};
    struct audit *read;
    for (size_t i = 0; i < LENGTH(keys); i++) {
        json_t *json = audit_to_json(audit_of(1, 1));
        json_object_set_new(json_array_get(json_object_get(json, "threads"), 1), keys[i],
                            json_integer(-5));
        assert_refused(audit_from_json(&arena, json, &read), "\"threads\"");
        json_decref(json);
    }
    assert_refused(audit_from_json(&arena, json_null(), &read), "must be an array");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_that_follows_the_work_is_not_remote),
        cmocka_unit_test(memory_touched_by_one_thread_is),
        cmocka_unit_test(a_helper_that_waits_on_a_loaded_host_is_not_busy),
        cmocka_unit_test(json_comes_back_the_same),
        cmocka_unit_test(damaged_json_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
