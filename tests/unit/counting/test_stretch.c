/* From readings to counts. */
#include "unit.h"

#include "counting/stretch.h"

/* A reading of a batch with one counter. */
#define READING(wanted, running, value) 0, wanted, running, value

static struct plan plan;
static struct layout layout;

/* `cpu` stands for its kind of core, or is -1 on a machine of one kind. */
static struct batch *add_batch(const char *pmu, int cpu, size_t event)
{
    struct batch batch = {.kind = BATCH_CORE, .pmu = pmu};
    assert_ok(ARENA_PUSH(&plan.arena, batch.counters, batch.counter_count, {.event = event}));
    if (cpu >= 0)
        assert_ok(idset_add(&plan.arena, &batch.cpus, (unsigned)cpu));
    assert_ok(plan_add_batch(&plan, &batch));
    plan.group_count = 1;
    return &plan.batches[plan.batch_count - 1];
}

static void check(const uint64_t *before, const uint64_t *after, enum cw_status status,
                  uint64_t value)
{
    assert_ok(layout_make(&plan.arena, &plan, &layout));
    struct count count =
        stretch_count(&(struct stretch){&layout.tasks, before, after, .kinds = KINDS_ALL}, 0, 0);
    assert_string_equal(cw_status_name(count.status), cw_status_name(status));
    assert_int_equal(count.value, value);
}

static int clean_up(void **state)
{
    (void)state;
    arena_release(&plan.arena);
    plan = (struct plan){0};
    return 0;
}

/* Scaled first, these readings would be 1000 and 400. */
static void raw_values_are_subtracted_before_they_are_scaled(void **state)
{
    (void)state;
    add_batch("cpu", -1, 0);
    check((uint64_t[]){READING(1000, 100, 100)}, (uint64_t[]){READING(2000, 600, 120)},
          CW_STATUS_SCALED, 40);
}

static bool awaits_turn(const uint64_t *reading)
{
    struct count count =
        stretch_count(&(struct stretch){&layout.tasks, NULL, reading, .kinds = KINDS_ALL}, 0, 0);
    return count_awaits_turn(&count);
}

static void only_a_sound_counter_in_its_first_millisecond_awaits_a_turn(void **state)
{
    (void)state;
    add_batch("cpu", -1, 0);
    assert_ok(layout_make(&plan.arena, &plan, &layout));
    assert_true(awaits_turn((uint64_t[]){READING(999999, 0, 0)}));
    assert_false(awaits_turn((uint64_t[]){READING(1000000, 0, 0)}));
    assert_false(awaits_turn((uint64_t[]){reading_spoilt_mark(), 1000, 0, 0}));
}

static void a_count_may_go_round_but_never_back(void **state)
{
    (void)state;
    add_batch("power", -1, 0);
    check((uint64_t[]){READING(10, 10, UINT64_MAX - 6)}, (uint64_t[]){READING(20, 20, 5)},
          CW_STATUS_MEASURED, 12);
    check((uint64_t[]){READING(10, 10, 6)}, (uint64_t[]){READING(20, 20, 5)}, CW_STATUS_MEASURED,
          0);
}

static void time_on_the_other_kind_of_core_is_not_multiplexing(void **state)
{
    (void)state;
    add_batch("big", 0, 0);
    add_batch("small", 1, 0);
    check(NULL, (uint64_t[]){READING(1000, 980, 500), READING(1000, 20, 3)}, CW_STATUS_MEASURED,
          503);
    check(NULL, (uint64_t[]){READING(1000, 400, 500), READING(1000, 100, 3)}, CW_STATUS_SCALED,
          1006);
}

static void a_kind_that_lacks_the_event_matters_once_the_thread_runs_there(void **state)
{
    (void)state;
    add_batch("big", 0, 0);
    add_batch("small", 1, 0)->gap.status = CW_STATUS_UNSUPPORTED;
    add_batch("small", 1, NO_INDEX);
    check(NULL, (uint64_t[]){READING(1000, 1000, 500), READING(1000, 0, 0)}, CW_STATUS_MEASURED,
          500);
    check(NULL, (uint64_t[]){READING(1000, 500, 500), READING(1000, 0, 0)}, CW_STATUS_SCALED, 1000);
    check(NULL, (uint64_t[]){READING(1000, 980, 500), READING(1000, 20, 7)}, CW_STATUS_UNSUPPORTED,
          0);
}

static void without_a_witness_lost_time_may_have_been_spent_on_that_kind(void **state)
{
    (void)state;
    add_batch("big", 0, 0);
    add_batch("small", 1, 0)->gap.status = CW_STATUS_UNSUPPORTED;
    check(NULL, (uint64_t[]){READING(1000, 1000, 500)}, CW_STATUS_MEASURED, 500);
    check(NULL, (uint64_t[]){READING(1000, 980, 500)}, CW_STATUS_UNSUPPORTED, 0);
}

static void an_event_of_one_kind_loses_nothing_while_the_thread_is_on_the_other(void **state)
{
    (void)state;
    add_batch("big", 0, 0);
    add_batch("small", 1, NO_INDEX);
    check(NULL, (uint64_t[]){READING(1000, 600, 500), READING(1000, 400, 9)}, CW_STATUS_MEASURED,
          500);
}

static void boxes_are_scaled_one_by_one_and_a_failed_reading_spoils_the_sum(void **state)
{
    (void)state;
    add_batch("box0", -1, 0);
    add_batch("box1", -1, 0);
    check(NULL, (uint64_t[]){READING(1000, 500, 10), READING(1000, 1000, 3)}, CW_STATUS_SCALED, 23);
    check(NULL, (uint64_t[]){READING(1000, 1000, 10), 1, 1000, 1000, 3}, CW_STATUS_NOT_COUNTED, 0);
}

static void a_gauge_is_not_subtracted(void **state)
{
    (void)state;
    add_batch("accounting", -1, 0)->counters->is_gauge = true;
    check((uint64_t[]){READING(0, 0, 70)}, (uint64_t[]){READING(0, 0, 90)}, CW_STATUS_MEASURED, 90);
}

static void top_down_shares_that_went_unread_are_partial(void **state)
{
    (void)state;
    struct batch *batch = add_batch("cpu", -1, 1);
    batch->counters->config = 0x400;
    assert_ok(ARENA_PUSH(&plan.arena, batch->counters, batch->counter_count, {.config = 0x8300}));
    check(NULL, (uint64_t[]){READING(1000, 1000, 80), 20, 0}, CW_STATUS_MEASURED, 20);
    check(NULL, (uint64_t[]){READING(1000, 1000, 80), 20, 1000}, CW_STATUS_PARTIAL, 20);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, clean_up)
    const struct CMUnitTest tests[] = {
        TEST(raw_values_are_subtracted_before_they_are_scaled),
        TEST(only_a_sound_counter_in_its_first_millisecond_awaits_a_turn),
        TEST(a_count_may_go_round_but_never_back),
        TEST(time_on_the_other_kind_of_core_is_not_multiplexing),
        TEST(a_kind_that_lacks_the_event_matters_once_the_thread_runs_there),
        TEST(without_a_witness_lost_time_may_have_been_spent_on_that_kind),
        TEST(an_event_of_one_kind_loses_nothing_while_the_thread_is_on_the_other),
        TEST(boxes_are_scaled_one_by_one_and_a_failed_reading_spoils_the_sum),
        TEST(a_gauge_is_not_subtracted),
        TEST(top_down_shares_that_went_unread_are_partial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
