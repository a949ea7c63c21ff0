/* faults SCENE [sound]: a program with one fault for --advise to find, or its twin without that. */
#include <omp.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>

#include "../profile/burn.h"

enum { STEPS = 200, STEP_ROUNDS = 4000000 };

static volatile int done;

OWN_FUNCTION static void set_up(void)
{
    BURN_ROUNDS((uint64_t)STEPS * STEP_ROUNDS);
}

/* With `is_uneven`, the first steps hold all the work. */
OWN_FUNCTION static void solve(bool is_uneven)
{
#pragma omp parallel for schedule(runtime)
    for (int step = 0; step < 2 * STEPS; step++)
        BURN_ROUNDS(!is_uneven ? STEP_ROUNDS : step < STEPS ? 2 * STEP_ROUNDS : 1);
    done++;
}

OWN_FUNCTION static void relax(bool in_turns)
{
#pragma omp parallel
    for (int step = 0; step < STEPS; step++) {
        bool has_turn = step % 2 == omp_get_thread_num();
        BURN_ROUNDS(!in_turns ? STEP_ROUNDS : has_turn ? 2 * STEP_ROUNDS : 1);
        if (in_turns) {
#pragma omp barrier
        }
    }
    done++;
}

OWN_FUNCTION static void update(int calls)
{
    for (int call = 0; call < calls; call++) {
#pragma omp parallel for schedule(dynamic)
        for (int part = 0; part < 2 + 200 / calls; part++)
            BURN_ROUNDS(1 + 4000000 / (uint64_t)calls);
    }
}

#define STAGE _Pragma("omp parallel") BURN_ROUNDS(is_uneven &&omp_get_thread_num() ? 1 : rounds);
#define FOUR_STAGES STAGE STAGE STAGE STAGE

OWN_FUNCTION static void run_stages(bool is_uneven)
{
    const uint64_t rounds = 10 * (uint64_t)STEP_ROUNDS;
    FOUR_STAGES FOUR_STAGES FOUR_STAGES FOUR_STAGES FOUR_STAGES FOUR_STAGES done++;
}

/* Each thread binds itself to the first of the program's CPUs, or to one of its own. */
static void bind_threads(bool apart)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
#pragma omp parallel
    {
        int cpu = -1;
        for (int skip = apart ? omp_get_thread_num() : 0; skip >= 0;)
            skip -= CPU_ISSET(++cpu, &allowed) != 0;
        move_to(cpu);
    }
}

/* Enough steps to dwarf the first, whose faults a hypervisor can make several times as slow. */
OWN_FUNCTION static void allocate(void)
{
    enum { SIZE = 40 << 20, PAGE = 4096 };
    for (int step = 0; step < STEPS / 2; step++) {
        volatile char *block = malloc(SIZE);
        for (size_t at = 0; block && at < SIZE; at += PAGE)
            block[at] = 1;
        BURN_ROUNDS(8 * (uint64_t)STEP_ROUNDS);
        free((void *)block);
    }
}

/* Its faults are what a stand-in PMU counts. */
OWN_FUNCTION static void compute(void)
{
    enum { PAGES = 20, PAGE = 4096 };
    static _Alignas(PAGE) volatile char block[STEPS][PAGES * PAGE];
    madvise((void *)block, sizeof block, MADV_NOHUGEPAGE);
    madvise((void *)block, sizeof block, MADV_DONTNEED);
    for (int step = 0; step < STEPS; step++) {
        for (size_t page = 0; page < PAGES; page++) {
            block[step][page * PAGE] = 1;
            BURN_ROUNDS(STEP_ROUNDS / PAGES);
        }
    }
}

static void call_kernel(uint64_t rounds_between)
{
    for (uint64_t end_ns = thread_cpu_ns() + 300000000; thread_cpu_ns() < end_ns;)
        loop_rounds(rounds_between);
}

/* The first thread starts out on another CPU than the one that it is then bound to. */
static void spin(int first_cpu)
{
    cpu_set_t given;
    sched_getaffinity(0, sizeof given, &given);
    move_to(first_cpu);
    BURN_MS(300);
    sched_setaffinity(0, sizeof given, &given);
#pragma omp parallel
    BURN_MS(1500);
}

/* It is first touched on the CPU that the program starts on, and then used on another. */
static void use_memory(int cpu)
{
    enum { SIZE = 32 << 20 };
    static char *volatile block;
    memset(block = malloc(SIZE), 1, SIZE);
    move_to(cpu);
    BURN_MS(4 * thread_cpu_ns() / 1000000 + 500);
}

static bool is(const char *scene, const char *name)
{
    return strcmp(scene, name) == 0;
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    bool is_faulty = argc < 3;
    if (is(scene, "serial") && is_faulty)
        set_up();
    if (is(scene, "bind"))
        bind_threads(!is_faulty);
    if (is(scene, "serial") || is(scene, "bind") || is(scene, "even") || is(scene, "uneven"))
        solve(is(scene, "uneven"));
    if (is(scene, "barriers"))
        relax(is_faulty);
    if (is(scene, "brief"))
        update(is_faulty ? 1000000 : 1);
    if (is(scene, "stages"))
        run_stages(is_faulty);
    if (is(scene, "malloc"))
        allocate();
    if (is(scene, "kernel"))
        call_kernel(is_faulty ? 0 : 1000000);
    if (is(scene, "sleep"))
        usleep(is_faulty ? 300000 : 0);
    while (is(scene, "read") && read(STDIN_FILENO, (char[4096]){0}, 4096) > 0)
        continue;
    if (is(scene, "compute") || is(scene, "sleep") || is(scene, "read"))
        compute();
    for (int i = 0; is(scene, "compute-long") && i < 10; i++)
        compute();
    if (is(scene, "spin"))
        spin((int)number_argument(argc, argv, 2, 0));
    if (is(scene, "memory"))
        use_memory((int)number_argument(argc, argv, 2, 0));
    return 0;
}
