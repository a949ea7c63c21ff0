/* The protocol for reading counters in user space, against a scripted CPU and kernel. */
#include "unit.h"

#include "sources/user_memo.h"

static struct perf_event_mmap_page pages[2];
static const user_page both[] = {&pages[0], &pages[1]};
static uint64_t registers[8], ticks, reading[READING_VALUES + 2];
static unsigned register_reads;
static void (*interruption)(void);

static uint64_t read_register(uint32_t index)
{
    if (!index)
        return 0;
    uint64_t value = registers[index - 1];
    if (++register_reads == 2 && interruption)
        interruption();
    return value;
}

static uint64_t read_ticks(void)
{
    return ticks;
}

static const struct user_hardware scripted = {read_register, read_ticks};
static struct user_memo memo;

static bool read_both(void)
{
    return user_read_with(scripted, both, 2, reading);
}

static bool renew(void)
{
    return user_memo_renew(scripted, &memo, both, 2, reading);
}

static bool read_by_memo(void)
{
    register_reads = 0;
    return memo.count == 2 && user_memo_read(scripted, &memo, both, 2, ticks, reading);
}

static int set_up(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 2; i++)
        pages[i] = (struct perf_event_mmap_page){.index = 3 + i,
                                                 .offset = 1000,
                                                 .pmc_width = USUAL_COUNTER_BITS,
                                                 .time_enabled = 500,
                                                 .time_running = 500,
                                                 .cap_user_rdpmc = 1};
    registers[2] = 7;
    registers[3] = 9;
    register_reads = 0;
    interruption = NULL;
    return 0;
}

static void a_count_is_the_offset_plus_the_register_before_the_index(void **state)
{
    (void)state;
    require(read_both());
    assert_int_equal(reading[READING_VALUES], 1007);
    assert_int_equal(reading[READING_VALUES + 1], 1009);
    assert_int_equal(reading[READING_WANTED], 500);
}

static void a_register_is_signed_in_its_width(void **state)
{
    (void)state;
    static const struct {
        uint16_t width;
        uint64_t raw, count;
    } cases[] = {
        {48, 0xffffffffff9c, 900},
        {48, 0xabcd000000000005, 1005},
        {32, 0xffffffff, 999},
        {40, 1ULL << 38, (1ULL << 38) + 1000},
        {64, 1ULL << 60, (1ULL << 60) + 1000},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pages[0].pmc_width = cases[i].width;
        registers[2] = cases[i].raw;
        require(read_both());
        assert_int_equal(reading[READING_VALUES], cases[i].count);
    }
}

static void only_the_system_call_knows_a_counter_that_is_off_or_unnamed(void **state)
{
    (void)state;
    pages[1].index = 0;
    assert_false(read_both());
#ifdef __aarch64__
    pages[1].index = 33;
    assert_false(read_both());
#endif
}

static void overflow_member(void)
{
    pages[1].lock += 2;
    pages[1].offset = 5000;
    registers[3] = 1;
}

static void reschedule_group(void)
{
    overflow_member();
    pages[0].lock += 2;
    pages[0].index = 1;
    pages[0].offset = 2000;
    pages[0].time_enabled = pages[0].time_running = 800;
    registers[0] = 4;
}

static void a_page_that_changes_is_read_again(void **state)
{
    (void)state;
    interruption = overflow_member;
    require(read_both());
    assert_int_equal(reading[READING_VALUES + 1], 5001);
}

static void a_group_that_moves_is_read_again_as_a_whole(void **state)
{
    (void)state;
    interruption = reschedule_group;
    require(read_both());
    assert_int_equal(reading[READING_VALUES], 2004);
    assert_int_equal(reading[READING_VALUES + 1], 5001);
    assert_int_equal(reading[READING_RUNNING], 800);
}

static void the_times_go_on_by_the_kernels_clock(void **state)
{
    (void)state;
    pages[0].time_running = 100;
    assert_false(read_both());
    pages[0].cap_user_time = 1;
    pages[0].time_mult = 1U << 30;
    pages[0].time_shift = 31;
    pages[0].time_offset = -(1ULL << 49);
    ticks = (1ULL << 50) + 60;
    require(read_both());
    assert_int_equal(reading[READING_WANTED], 530);
    assert_int_equal(reading[READING_RUNNING], 130);

#ifdef PERF_ATTR_SIZE_VER7 /* The headers are new enough to name these members. */
    pages[0].cap_user_time_short = 1;
    pages[0].time_cycles = 1ULL << 50;
    pages[0].time_mask = 0xffff;
    ticks = 80;
    require(read_both());
    assert_int_equal(reading[READING_WANTED], 540);
#endif
}

static void require_same_as_full_read(void)
{
    uint64_t by_memo[READING_VALUES + 2];
    require(read_by_memo());
    memcpy(by_memo, reading, sizeof reading);
    require(read_both());
    assert_memory_equal(by_memo, reading, sizeof reading);
}

static void a_memo_gives_what_a_full_read_does(void **state)
{
    (void)state;
    require(renew());
    ticks += 1000;
    require_same_as_full_read();

    pages[0].time_running = 100;
    pages[0].cap_user_time = 1;
    pages[0].time_mult = 0xd1234567;
    pages[0].time_offset = -12345678;
    for (pages[0].time_shift = 10; pages[0].time_shift <= 31; pages[0].time_shift += 7) {
        ticks = (1ULL << 50) + 61;
        registers[2] = (1ULL << USUAL_COUNTER_BITS) - 3;
        require(renew());
        /* The register goes round before the kernel has seen to it. */
        for (registers[2] = 0; registers[2] < 40; ticks += 1ULL << registers[2]++)
            require_same_as_full_read();
    }
}

static void a_memo_ends_with_any_change_of_a_page(void **state)
{
    void (*const changes[])(void) = {overflow_member, reschedule_group};
    for (size_t i = 0; i < 2; i++) {
        set_up(state);
        require(renew());
        changes[i]();
        assert_false(read_by_memo());
        assert_int_equal(memo.count, 0);

        require(renew());
        interruption = changes[i];
        assert_false(read_by_memo());

        /* What changed while it was made may have been noted wrongly. */
        register_reads = 0;
        require(renew());
        interruption = NULL;
        assert_false(read_by_memo());
    }
}

static void counters_that_are_off_or_of_another_width_get_no_memo(void **state)
{
    (void)state;
    require(renew());
    pages[1].pmc_width = 64;
    require(renew());
    assert_int_equal(reading[READING_VALUES + 1], 1009);
    assert_int_equal(memo.count, 0);
    pages[1].pmc_width = USUAL_COUNTER_BITS;
    require(renew());
    pages[1].index = 0;
    assert_false(renew());
    assert_int_equal(memo.count, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_count_is_the_offset_plus_the_register_before_the_index),
        TEST(a_register_is_signed_in_its_width),
        TEST(only_the_system_call_knows_a_counter_that_is_off_or_unnamed),
        TEST(a_page_that_changes_is_read_again),
        TEST(a_group_that_moves_is_read_again_as_a_whole),
        TEST(the_times_go_on_by_the_kernels_clock),
        TEST(a_memo_gives_what_a_full_read_does),
        TEST(a_memo_ends_with_any_change_of_a_page),
        TEST(counters_that_are_off_or_of_another_width_get_no_memo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
