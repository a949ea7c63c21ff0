/* Counter sets on software events, which need no PMU. */
#include "unit.h"

#include <linux/perf_event.h>
#include <sched.h>

#include "../programs/common/work.h"
#include "counting/probe.h"
#include "counting/rows.h"
#include "sources/perf.h"

enum { MOST_WORDS = 32, PAGES = 500, SLACK = 150 };

static struct plan plan;
static struct layout layout;
static struct counter_set set;

/* A group of one event for each config, each in a batch of that kind. */
static void plan_groups(enum batch_kind kind, const uint64_t *configs, size_t count)
{
    plan.groups = ARENA_NEW(&plan.arena, struct group, count);
    plan.batches = ARENA_NEW(&plan.arena, struct batch, count);
    struct counter *counters = ARENA_NEW(&plan.arena, struct counter, count);
    require(plan.groups && plan.batches && counters);
    plan.group_count = plan.batch_count = count;
    for (size_t i = 0; i < count; i++) {
        assert_ok(group_add_event(&plan.arena, &plan.groups[i], &(struct event){.name = "event"}));
        counters[i] =
            (struct counter){.type = PERF_TYPE_SOFTWARE, .config = configs[i], .user = true};
        plan.batches[i] = (struct batch){.group = i,
                                         .kind = kind,
                                         .pmu = "software",
                                         .counters = &counters[i],
                                         .counter_count = 1};
    }
}

static void open_set(int cpu)
{
    static unsigned chosen;
    chosen = (unsigned)cpu;
    assert_ok(layout_make(&plan.arena, &plan, &layout));
    set = (struct counter_set){
        &layout, {&chosen, cpu != ANY_CPU}, .takes_turns = plan.group_count > 1};
    assert_ok(counter_set_add_caller(&set));
    require(set.word_count <= MOST_WORDS);
    if (counter_set_error(&set))
        skip();
    counter_set_switch(&set, 0, true);
}

static struct count count_between(const uint64_t *before, const uint64_t *after, size_t group)
{
    struct count count;
    counter_set_totals(&set, before, after, group, &count);
    return count;
}

static int clean_up(void **state)
{
    (void)state;
    counter_set_close(&set);
    arena_release(&plan.arena);
    plan = (struct plan){0};
    return 0;
}

static void test_a_pause_leaves_work_out(void **state)
{
    (void)state;
    uint64_t now[MOST_WORDS] = {0};
    plan_groups(BATCH_SOFTWARE, (uint64_t[]){PERF_COUNT_SW_PAGE_FAULTS}, 1);
    open_set(ANY_CPU);
    touch_pages(PAGES);
    counter_set_switch(&set, 0, false);
    touch_pages(PAGES);
    counter_set_read(&set, now);
    struct count count = count_between(NULL, now, 0);
    assert_int_equal(count.status, CW_STATUS_MEASURED);
    assert_in_range(count.value, PAGES, PAGES + SLACK);
}

static void test_a_group_without_a_turn_is_not_counted(void **state)
{
    (void)state;
    uint64_t first[MOST_WORDS] = {0}, second[MOST_WORDS] = {0};
    plan_groups(BATCH_SOFTWARE, (uint64_t[]){PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS},
                2);
    open_set(ANY_CPU);
    touch_pages(PAGES);
    counter_set_read(&set, first);
    counter_set_pass_turn(&set, 0, 1);
    touch_pages(PAGES);
    counter_set_read(&set, second);
    assert_int_equal(count_between(NULL, first, 1).status, CW_STATUS_NOT_COUNTED);
    assert_int_equal(count_between(NULL, second, 1).status, CW_STATUS_SCALED);
    assert_in_range(count_between(NULL, second, 1).raw, PAGES, PAGES + SLACK);
}

static void test_a_failure_stays_with_the_set_and_leaves_the_plan(void **state)
{
    (void)state;
    uint64_t now[MOST_WORDS] = {0};
    plan_groups(BATCH_SOFTWARE, (uint64_t[]){PERF_COUNT_SW_PAGE_FAULTS}, 1);
    open_set(ANY_CPU);
    close(set.parts->batches->handle.descriptors->number);
    counter_set_read(&set, now);
    struct count count = count_between(NULL, now, 0);
    assert_int_equal(count.status, CW_STATUS_NOT_COUNTED);
    assert_contains(count.gap->reason, "closed");
    assert_int_equal(plan.groups->events->gap.status, CW_STATUS_NONE);
}

static void test_time_on_other_cpus_is_not_multiplexing(void **state)
{
    (void)state;
    uint64_t now[MOST_WORDS] = {0};
    struct idset allowed = {0};
    assert_ok(idset_add_affinity(&plan.arena, &allowed, 0));
    int first = idset_next(&allowed, -1), last = idset_next(&allowed, first);
    plan_groups(BATCH_CORE, (uint64_t[]){PERF_COUNT_SW_PAGE_FAULTS}, 1);
    move_to(first);
    open_set(first);
    touch_pages(PAGES);
    move_to(last < 0 ? first : last);
    spin_ms(5);
    counter_set_read(&set, now);
    assert_int_equal(count_between(NULL, now, 0).status, CW_STATUS_MEASURED);
    assert_in_range(count_between(NULL, now, 0).value, PAGES, PAGES + SLACK);
}

static void test_the_probe_gives_a_refused_event_its_gap(void **state)
{
    (void)state;
    uint64_t now[MOST_WORDS] = {0};
    plan_groups(BATCH_SOFTWARE, (uint64_t[]){PERF_COUNT_SW_PAGE_FAULTS, 999}, 2);
    assert_ok(plan_probe(&plan, 0, false));
    if (plan.groups[0].events[0].gap.status)
        skip();
    open_set(ANY_CPU);
    counter_set_read(&set, now);
    assert_int_equal(count_between(NULL, now, 1).status, CW_STATUS_UNSUPPORTED);
    assert_contains(plan.groups[1].events[0].gap.reason, "does not accept");
}

static void test_top_down_is_known_by_its_leader_and_a_metric(void **state)
{
    (void)state;
    struct counter counters[] = {{.config = 0x400}, {.config = 0xc0}, {.config = 0x8300}};
    assert_true(batch_leads_top_down(
        &(struct batch){.kind = BATCH_CORE, .counters = counters, .counter_count = 3}));
    assert_false(batch_leads_top_down(
        &(struct batch){.kind = BATCH_CORE, .counters = counters, .counter_count = 2}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_a_pause_leaves_work_out, clean_up),
        cmocka_unit_test_teardown(test_a_group_without_a_turn_is_not_counted, clean_up),
        cmocka_unit_test_teardown(test_a_failure_stays_with_the_set_and_leaves_the_plan, clean_up),
        cmocka_unit_test_teardown(test_time_on_other_cpus_is_not_multiplexing, clean_up),
        cmocka_unit_test_teardown(test_the_probe_gives_a_refused_event_its_gap, clean_up),
        cmocka_unit_test(test_top_down_is_known_by_its_leader_and_a_metric),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
