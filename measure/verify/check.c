#include "verify/check.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counting/prepare.h"
#include "counting/rows.h"
#include "kernels/sweep.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/status.h"

/* A trial spans several of the kernel's turns at multiplexing, and ends by the clock on any CPU. */
enum { TRIALS = 3, TRIAL_NS = 40000000, BURST_STEPS = 32768, PAGES = 2000 };

struct running_check {
    struct arena *arena;
    struct check *check;
    const struct group *group;
    size_t quantity;
    struct layout layout;
    struct counter_set set;
    uint64_t *before, *after; /* readings */
    struct count *counts;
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

static int work(struct running_check *running, uint64_t *expected)
{
    if (!running->check->kernel)
        return touch_fresh_pages(expected);
    uint64_t steps = 0, end = clock_now_ns() + TRIAL_NS;
    do
        steps += sweep_burst(&running->sweep, BURST_STEPS);
    while (clock_now_ns() < end);
    *expected = steps * work_in_a_step(running->check);
    return 0;
}

/* Disturbance can only add to a count, so the trial with the lowest one stands. */
static int run_trial(struct running_check *running)
{
    struct check *check = running->check, trial = *check;
    struct instant start = clock_instant();
    counter_set_read(&running->set, running->before);
    TRY(work(running, &trial.expected));
    counter_set_read(&running->set, running->after);
    struct instant end = clock_instant();

    const struct circumstances circumstances = {.seconds = clock_seconds_between(start, end),
                                                .nominal_hz = clock_nominal_hz(start, end)};
    struct values values;
    TRY(values_new(running->arena, running->group, &values));
    counter_set_totals(&running->set, running->before, running->after, 0, running->counts);
    for (size_t i = 0; i < running->group->event_count; i++)
        TRY(count_keep(running->arena, &running->counts[i]));
    evaluate_counts(running->group, &circumstances, running->counts, &values);
    trial.counted = values.quantities[running->quantity];
    trial.events = values.events;
    if (!status_has_number(check->counted.status) || check_error(&trial) < check_error(check))
        *check = trial;
    return 0;
}

static int start_counting(struct running_check *running)
{
    struct counter_set *set = &running->set;
    TRY(layout_make(running->arena, running->check->plan, &running->layout));
    set->layout = &running->layout;
    TRY(counter_set_add_caller(set));
    TRY(counter_set_add_units(set));
    counter_set_switch(set, ALL_GROUPS, true);
    running->before = counter_set_new_reading(set);
    running->after = counter_set_new_reading(set);
    running->counts = ARENA_NEW(running->arena, struct count, running->group->event_count);
    return running->before && running->after && running->counts ? 0 : error_no_memory();
}

static int run_trials(struct running_check *running)
{
    const struct check *check = running->check;
    TRY(start_counting(running));
    if (check->bytes)
        TRY(buffer_map(check->bytes, &running->buffer));
    running->sweep = sweep_of(check->kernel, &running->buffer, check->bytes);
    /* After one round the caches evict as much as they take in. */
    if (check->bytes)
        sweep_burst(&running->sweep, running->sweep.length);
    for (int trial = 0; trial < TRIALS; trial++)
        TRY(run_trial(running));
    return 0;
}

/* A group leaves out some of what it cannot count. Asking for the bare quantity tells why. */
static int make_plan(struct catalog *catalog, unsigned cpu, struct check *check)
{
    const struct cpu_list cpus = {&cpu, 1};
    struct plan_request request = {.groups = &check->group, .group_count = 1, .cpus = &cpus};
    TRY(plan_prepare(catalog, &request, PREPARE_PERF_ONLY, &check->plan));
    if (group_find_quantity(check->plan->groups, check->quantity) != NO_INDEX)
        return 0;
    plan_free(check->plan);
    request =
        (struct plan_request){.quantities = &check->quantity, .quantity_count = 1, .cpus = &cpus};
    return plan_prepare(catalog, &request, PREPARE_PERF_ONLY, &check->plan);
}

int check_run(struct arena *arena, struct catalog *catalog, unsigned cpu, struct check *check)
{
    TRY(make_plan(catalog, cpu, check));
    const struct group *group = check->plan->groups;
    struct running_check running = {arena, check, group,
                                    .quantity = group_find_quantity(group, check->quantity)};
    if (running.quantity == NO_INDEX)
        return error_set(ENOENT, "the CPU files do not define %s", check->quantity);
    check->formula = group->quantities[running.quantity].formula.text;

    struct values prospects;
    TRY(evaluate_prospects(arena, group, &prospects));
    if (status_is_gap(prospects.quantities[running.quantity].status)) {
        check->counted = prospects.quantities[running.quantity];
        return 0;
    }
    if (check->obstacle) {
        check->counted =
            (struct value){.status = CW_STATUS_UNSUPPORTED, .number = NAN, .note = check->obstacle};
        return 0;
    }
    int result = run_trials(&running);
    counter_set_close(&running.set);
    buffer_unmap(&running.buffer);
    return result;
}
