/*
 * The threads never wait for one another. They follow one timetable on the monotonic clock, and
 * each books its steps to the laps in which it took them. So a slow or interrupted thread holds
 * nobody up, and a lap's sum is work that really was done at the same time.
 */
#include "roofline/throughput.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "kernels/sweep.h"
#include "support/clock.h"
#include "support/error.h"

enum {
    LAPS = 5, /* in a row, after a warm-up as long as one */
    BURST_STEPS = 4096,
    /* Passes over all tests, so that a passing disturbance spoils only some of each one's. */
    FEWEST_PASSES = 4,
    MOST_PASSES = 8,
    LAST_RESORT_PASSES = 100, /* for a test that has not had the CPU at all */
};

struct timetable {
    pthread_rwlock_t gate; /* held until all threads exist and the times are set */
    const struct speed_test *tests;
    size_t count;
    uint64_t *start_ns; /* of each test's warm-up; 0 leaves it out of this pass */
};

struct lap_steps {
    double steps[LAPS];
    uint64_t cpu_ns;
    size_t next_step; /* a large working set goes on where it stopped, not with what is cached */
};

struct worker {
    struct timetable *timetable;
    size_t index;
    unsigned cpu;
    pthread_t thread;
    struct buffer buffer;
    struct lap_steps *booked; /* one for each test */
    int result;
    char error[128];
};

bool speed_test_was_undisturbed(const struct speed_test *test)
{
    return test->cpu_share >= 0.9;
}

static uint64_t visit_ns(const struct speed_test *test)
{
    return (1 + LAPS) * test->lap_ns;
}

static size_t working_set(const struct worker *worker, const struct speed_test *test)
{
    return test->bytes ? test->bytes[worker->index] : 0;
}

static void *map_memory(void *argument)
{
    struct worker *worker = argument;
    size_t largest = 0;
    for (size_t i = 0; i < worker->timetable->count; i++) {
        size_t bytes = working_set(worker, &worker->timetable->tests[i]);
        largest = bytes > largest ? bytes : largest;
    }
    worker->result = buffer_map(largest, &worker->buffer);
    snprintf(worker->error, sizeof worker->error, "%s", cw_last_error());
    return NULL;
}

/* Spreads a burst's steps over the laps that it overlapped. Times are from the warm-up's start. */
static void book(struct lap_steps *laps, uint64_t lap_ns, uint64_t from, uint64_t to,
                 uint64_t steps)
{
    for (uint64_t lap = 0; lap < LAPS; lap++) {
        uint64_t begin = (lap + 1) * lap_ns, end = begin + lap_ns;
        begin = from > begin ? from : begin;
        end = to < end ? to : end;
        if (end > begin)
            laps->steps[lap] += (double)steps * (double)(end - begin) / (double)(to - from);
    }
}

static void visit(struct worker *worker, size_t index)
{
    const struct speed_test *test = &worker->timetable->tests[index];
    struct sweep sweep = sweep_of(test->kernel, &worker->buffer, working_set(worker, test));
    sweep.next = worker->booked[index].next_step;
    struct lap_steps laps = {0};
    uint64_t start = worker->timetable->start_ns[index];
    uint64_t cpu_start = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (uint64_t from = clock_now_ns() - start, to; from < visit_ns(test); from = to) {
        uint64_t steps = sweep_burst(&sweep, BURST_STEPS);
        to = clock_now_ns() - start;
        book(&laps, test->lap_ns, from, to, steps);
    }
    laps.cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    laps.next_step = sweep.next;
    worker->booked[index] = laps;
}

static void *follow_timetable(void *argument)
{
    struct worker *worker = argument;
    pthread_rwlock_rdlock(&worker->timetable->gate);
    pthread_rwlock_unlock(&worker->timetable->gate);
    for (size_t i = 0; i < worker->timetable->count; i++)
        if (worker->timetable->start_ns[i])
            visit(worker, i);
    return NULL;
}

static int start_pinned(struct arena *arena, struct worker *worker, void *(*job)(void *))
{
    struct idset mask = {0};
    TRY(idset_add(arena, &mask, worker->cpu));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int code = pthread_attr_setaffinity_np(&attributes, mask.word_count * sizeof *mask.words,
                                           (const cpu_set_t *)mask.words);
    if (!code)
        code = pthread_create(&worker->thread, &attributes, job, worker);
    pthread_attr_destroy(&attributes);
    if (code)
        return error_set(code, "cannot start a thread on CPU %u: %s", worker->cpu, strerror(code));
    return 0;
}

static bool needs_pass(const struct speed_test *test, unsigned pass)
{
    if (pass < FEWEST_PASSES)
        return true;
    if (pass < MOST_PASSES)
        return !speed_test_was_undisturbed(test) || test->steps_per_second <= 0;
    return test->steps_per_second <= 0;
}

static void set_times(struct timetable *timetable, unsigned pass)
{
    uint64_t time = clock_now_ns();
    for (size_t i = 0; i < timetable->count; i++) {
        bool needed = needs_pass(&timetable->tests[i], pass);
        timetable->start_ns[i] = needed ? time : 0;
        time += needed ? visit_ns(&timetable->tests[i]) : 0;
    }
}

static int run_everywhere(struct worker *workers, size_t count, void *(*job)(void *), unsigned pass)
{
    struct timetable *timetable = workers->timetable;
    struct arena arena = {0};
    size_t started = 0;
    int result = 0;
    pthread_rwlock_wrlock(&timetable->gate);
    while (started < count && (result = start_pinned(&arena, &workers[started], job)) == 0)
        started++;
    set_times(timetable, pass);
    pthread_rwlock_unlock(&timetable->gate);
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].result < 0)
            result = error_set(-workers[i].result, "%s", workers[i].error);
    }
    arena_release(&arena);
    return result;
}

static void keep_best(struct speed_test *test, size_t index, const struct worker *workers,
                      size_t worker_count)
{
    for (size_t lap = 0; lap < LAPS; lap++) {
        double steps = 0;
        for (size_t i = 0; i < worker_count; i++)
            steps += workers[i].booked[index].steps[lap];
        test->steps_per_second = fmax(test->steps_per_second, steps * 1e9 / (double)test->lap_ns);
    }
    double share = 0;
    for (size_t i = 0; i < worker_count; i++)
        share += (double)workers[i].booked[index].cpu_ns / (double)visit_ns(test);
    test->cpu_share = fmax(test->cpu_share, share / (double)worker_count);
}

static int run_passes(struct worker *workers, size_t worker_count, struct speed_test *tests,
                      size_t count)
{
    TRY(run_everywhere(workers, worker_count, map_memory, 0));
    for (unsigned pass = 0; pass < LAST_RESORT_PASSES; pass++) {
        bool needed = false;
        for (size_t i = 0; i < count; i++)
            needed |= needs_pass(&tests[i], pass);
        if (!needed)
            return 0;
        TRY(run_everywhere(workers, worker_count, follow_timetable, pass));
        for (size_t i = 0; i < count; i++)
            if (workers->timetable->start_ns[i])
                keep_best(&tests[i], i, workers, worker_count);
    }
    return error_set(EBUSY,
                     "other work leaves no time on these CPUs; try again when they are idle");
}

int throughput_measure(const struct cpu_list *cpus, struct speed_test *tests, size_t count)
{
    struct arena arena = {0};
    struct timetable timetable = {PTHREAD_RWLOCK_INITIALIZER, tests, count,
                                  ARENA_NEW(&arena, uint64_t, count)};
    struct worker *workers = ARENA_NEW(&arena, struct worker, cpus->count);
    struct lap_steps *booked = ARENA_NEW(&arena, struct lap_steps, cpus->count * count);
    if (!timetable.start_ns || !workers || !booked) {
        arena_release(&arena);
        return error_no_memory();
    }
    for (size_t i = 0; i < cpus->count; i++)
        workers[i] = (struct worker){&timetable, i, cpus->cpus[i], .booked = &booked[i * count]};
    int result = run_passes(workers, cpus->count, tests, count);
    for (size_t i = 0; i < cpus->count; i++)
        buffer_unmap(&workers[i].buffer);
    arena_release(&arena);
    return result;
}
