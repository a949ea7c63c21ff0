#include "verify/check.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counting/meter.h"
#include "counting/probe.h"
#include "kernels/sweep.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/status.h"

/* A trial spans several of the kernel's turns at multiplexing, and ends by the clock on any CPU. */
enum { TRIALS = 3, TRIAL_NS = 40000000, BURST_STEPS = 32768, PAGES = 2000 };

struct instrument {
    struct meter meter;
    uint64_t *before, *after;
};

/* What a check needs while it runs. The first instrument is the thread's; the others are units'. */
struct rig {
    struct arena *arena;
    struct check *check;
    const struct group *group;
    size_t quantity;
    struct instrument *instruments;
    size_t instrument_count;
    struct buffer buffer;
    struct sweep sweep;
};

double check_error(const struct check *check)
{
    return status_has_number(check->counted.status)
               ? check->counted.number / (double)check->expected - 1
               : NAN;
}

bool check_passed(const struct check *check)
{
    return fabs(check_error(check)) <= check->tolerance;
}

bool check_failed(const struct check *check)
{
    return fabs(check_error(check)) > check->tolerance;
}

const char *check_verdict(const struct check *check)
{
    if (!status_has_number(check->counted.status))
        return cw_status_name(check->counted.status);
    return check_passed(check) ? "passed" : "failed";
}

const char *check_kernel_name(const struct check *check)
{
    return check->kernel ? check->kernel->name : "fresh pages";
}

static uint64_t work_in_a_step(const struct check *check)
{
    const struct kernel_step *step = &check->kernel->step;
    uint64_t vector = check->kernel->vector_bytes;
    const uint64_t work[] = {
        [EXPECT_INSTRUCTIONS] = step->instructions,
        [EXPECT_BRANCHES] = step->branches,
        [EXPECT_FLOPS] = step->flops,
        [EXPECT_LOADS] = step->loads,
        [EXPECT_STORES] = step->stores,
        [EXPECT_BYTES_LOADED] = step->loads * vector,
        [EXPECT_BYTES_STORED] = step->stores * vector,
        [EXPECT_BYTES] = (step->loads + step->stores) * vector,
    };
    return work[check->expectation];
}

/* A sanitizer would add faults of its own to each store. */
__attribute__((no_sanitize("address", "thread"))) static int touch_fresh_pages(uint64_t *expected)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = PAGES * page;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return error_from_errno("cannot get %d pages to touch", PAGES);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page)
        *(volatile char *)(pages + offset) = 1;
    munmap(pages, size);
    *expected = PAGES;
    return 0;
}

static int work(struct rig *rig, uint64_t *expected)
{
    if (!rig->check->kernel)
        return touch_fresh_pages(expected);
    uint64_t steps = 0, end = clock_now_ns() + TRIAL_NS;
    do
        steps += sweep_burst(&rig->sweep, BURST_STEPS);
    while (clock_now_ns() < end);
    *expected = steps * work_in_a_step(rig->check);
    return 0;
}

static int add_counts(struct arena *arena, const struct instrument *instrument, size_t event_count,
                      struct count_sum *sums)
{
    const struct meter *meter = &instrument->meter;
    uint64_t *difference = ARENA_NEW(arena, uint64_t, meter->word_count);
    if (!difference)
        return error_no_memory();
    meter_add_difference(meter, instrument->before, instrument->after, difference);
    for (size_t event = 0; event < event_count; event++) {
        struct count count = meter_count(meter, &(struct selection){0}, event, difference);
        count_sum_add(&sums[event], &count);
    }
    return 0;
}

static int evaluate(const struct rig *rig, const struct circumstances *circumstances,
                    struct values *values)
{
    size_t event_count = rig->group->event_count;
    struct count_sum *sums = ARENA_NEW(rig->arena, struct count_sum, event_count);
    struct count *counts = ARENA_NEW(rig->arena, struct count, event_count);
    if (!sums || !counts)
        return error_no_memory();
    for (size_t i = 0; i < rig->instrument_count; i++)
        TRY(add_counts(rig->arena, &rig->instruments[i], event_count, sums));
    for (size_t event = 0; event < event_count; event++) {
        counts[event] = count_sum_result(&sums[event]);
        if (counts[event].status == CW_STATUS_NONE)
            counts[event].status = CW_STATUS_NOT_COUNTED;
    }
    TRY(values_new(rig->arena, rig->group, values));
    evaluate_counts(rig->group, circumstances, counts, values);
    return 0;
}

/* Disturbance can only add to a count, so the trial with the lowest one stands. */
static int run_trial(struct rig *rig)
{
    struct check *check = rig->check, trial = *check;
    struct instant start = clock_instant();
    for (size_t i = rig->instrument_count; i-- > 0;)
        meter_read(&rig->instruments[i].meter, 0, rig->instruments[i].before);
    TRY(work(rig, &trial.expected));
    for (size_t i = 0; i < rig->instrument_count; i++)
        meter_read(&rig->instruments[i].meter, 0, rig->instruments[i].after);
    struct instant end = clock_instant();

    const struct circumstances circumstances = {.seconds = clock_seconds_between(start, end),
                                                .nominal_hz = clock_nominal_hz(start, end)};
    struct values values;
    TRY(evaluate(rig, &circumstances, &values));
    trial.counted = values.quantities[rig->quantity];
    trial.events = values.events;
    if (!status_has_number(check->counted.status) || check_error(&trial) < check_error(check))
        *check = trial;
    return 0;
}

static int open_instruments(struct rig *rig)
{
    const char **units;
    size_t unit_count;
    TRY(plan_units(rig->arena, rig->check->plan, &units, &unit_count));
    if (!(rig->instruments = ARENA_NEW(rig->arena, struct instrument, 1 + unit_count)))
        return error_no_memory();
    for (size_t i = 0; i <= unit_count; i++) {
        const struct meter_request request = {
            .target = {.task = CALLING_THREAD, .cpu = ANY_CPU, .start = START_NOW},
            .unit = i ? units[i - 1] : NULL,
        };
        struct instrument *instrument = &rig->instruments[rig->instrument_count++];
        TRY(meter_open(rig->check->plan, &request, &instrument->meter));
        instrument->before = ARENA_NEW(rig->arena, uint64_t, instrument->meter.word_count);
        instrument->after = ARENA_NEW(rig->arena, uint64_t, instrument->meter.word_count);
        if (!instrument->before || !instrument->after)
            return error_no_memory();
    }
    return 0;
}

static int run_trials(struct rig *rig)
{
    const struct check *check = rig->check;
    TRY(open_instruments(rig));
    if (check->bytes)
        TRY(buffer_map(check->bytes, &rig->buffer));
    rig->sweep = sweep_of(check->kernel, &rig->buffer, check->bytes);
    /* After one round the caches evict as much as they take in. */
    if (check->bytes)
        sweep_burst(&rig->sweep, rig->sweep.length);
    for (int trial = 0; trial < TRIALS; trial++)
        TRY(run_trial(rig));
    return 0;
}

/* A group leaves out some of what it cannot count. Asking for the bare quantity tells why. */
static int make_plan(struct catalog *catalog, unsigned cpu, struct check *check)
{
    const struct cpu_list cpus = {&cpu, 1};
    struct plan_request request = {.groups = &check->group, .group_count = 1, .cpus = &cpus};
    TRY(plan_make(catalog, &request, &check->plan));
    if (group_find_quantity(check->plan->groups, check->quantity) == NO_INDEX) {
        plan_free(check->plan);
        check->plan = NULL;
        request = (struct plan_request){
            .quantities = &check->quantity, .quantity_count = 1, .cpus = &cpus};
        TRY(plan_make(catalog, &request, &check->plan));
    }
    return plan_probe(check->plan, false);
}

int check_run(struct arena *arena, struct catalog *catalog, unsigned cpu, struct check *check)
{
    TRY(make_plan(catalog, cpu, check));
    const struct group *group = check->plan->groups;
    struct rig rig = {arena, check, group, .quantity = group_find_quantity(group, check->quantity)};
    if (rig.quantity == NO_INDEX)
        return error_set(ENOENT, "the CPU files do not define %s", check->quantity);
    check->formula = group->quantities[rig.quantity].formula.text;

    struct values prospects;
    TRY(evaluate_prospects(arena, group, &prospects));
    if (status_is_gap(prospects.quantities[rig.quantity].status)) {
        check->counted = prospects.quantities[rig.quantity];
        return 0;
    }
    if (check->obstacle) {
        check->counted =
            (struct value){.status = CW_STATUS_UNSUPPORTED, .number = NAN, .note = check->obstacle};
        return 0;
    }
    int result = run_trials(&rig);
    for (size_t i = 0; i < rig.instrument_count; i++)
        meter_close(&rig.instruments[i].meter);
    buffer_unmap(&rig.buffer);
    return result;
}
