/* threads STEP... does its steps in turn; see the table at the end. A step is NAME or NAME=NUMBER.
 */
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "helper.h"
#include "pool.h"
#include "probe.h"

static cpu_set_t masks[MOST_THREADS];
static char **rest; /* the words after the current step */

static void show_main(int unused)
{
    (void)unused;
    read_mask(masks);
    print_masks("main", masks, 1);
}

static void *note_mask(void *mask)
{
    read_mask(mask);
    return NULL;
}

static void run_threads(int count, const pthread_attr_t *attributes, void *(*routine)(void *))
{
    static pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        check(pthread_create(&threads[i], attributes, routine, &masks[i]) == 0, "pthread_create");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void pthreads(int count)
{
    run_threads(count, NULL, note_mask);
    print_masks("pthreads", masks, count);
}

static int note_c11_mask(void *mask)
{
    read_mask(mask);
    return -7;
}

static void c11_threads(int count)
{
    static thrd_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        check(thrd_create(&threads[i], note_c11_mask, &masks[i]) == thrd_success, "thrd_create");
    for (int i = 0, result; i < count; i++)
        check(thrd_join(threads[i], &result) == thrd_success && result == -7, "thrd_join");
    print_masks("c11", masks, count);
}

static atomic_int clones_done;

static int note_clone_mask(void *mask)
{
    read_mask(mask);
    clones_done++;
    return 0;
}

enum { THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD };

#ifdef __x86_64__
static void begin_raw_clone(void)
{
    note_clone_mask(masks);
    syscall(SYS_exit, 0);
}

/* The thread returns from syscall() to the address on top of its stack. */
static void raw_clone(int unused)
{
    (void)unused;
    static _Alignas(16) void (*stack[8192])(void);
    stack[8190] = begin_raw_clone;
    check(syscall(SYS_clone, THREAD_FLAGS, &stack[8190], NULL, NULL, 0) > 0, "syscall");
    while (!clones_done)
        usleep(1000);
    print_masks("syscall", masks, 1);
}
#endif

static void clones(int count)
{
    static _Alignas(16) char stacks[16][1 << 16];
    for (int i = 0; i < count; i++)
        check(clone(note_clone_mask, stacks[i + 1], THREAD_FLAGS, &masks[i]) > 0, "clone");
    while (clones_done < count)
        usleep(1000);
    print_masks("clone", masks, count);
}

#ifdef _OPENMP
/* 0 leaves the size of the team to the runtime. */
static void team(int count)
{
    count = count ? count : omp_get_max_threads();
#pragma omp parallel num_threads(count)
    read_mask(&masks[omp_get_thread_num()]);
    print_masks("openmp", masks, count);
}
#endif

static void *sleep_on(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void sleeper(int unused)
{
    (void)unused;
    check(pthread_create(&(pthread_t){0}, NULL, sleep_on, NULL) == 0, "pthread_create");
}

static void helper(int unused)
{
    (void)unused;
    pthread_t thread;
    check(pthread_create(&thread, NULL, helper_routine, NULL) == 0, "pthread_create");
    pthread_getaffinity_np(thread, sizeof *masks, masks);
    print_masks("helper", masks, 1);
}

static void *size_pool(void *unused)
{
    check(pool_read_masks(masks), "pool_read_masks");
    print_masks("pool", masks, POOL_WAYS);
    return unused;
}

static void pool(int in_thread)
{
    if (in_thread)
        run_threads(1, NULL, size_pool);
    else
        size_pool(NULL);
}

static void *count_cpus(void *mask)
{
    read_mask(mask);
    printf("count %d\n", CPU_COUNT((cpu_set_t *)mask));
    return NULL;
}

static void count_in_thread(int unused)
{
    (void)unused;
    run_threads(1, NULL, count_cpus);
}

static cpu_set_t only(int cpu)
{
    cpu_set_t mask = {0};
    CPU_SET(cpu, &mask);
    return mask;
}

static void set_own_mask(int cpu)
{
    cpu_set_t mask = only(cpu);
    check(sched_setaffinity(0, sizeof mask, &mask) == 0, "sched_setaffinity");
}

static void thread_with_attribute(int cpu)
{
    cpu_set_t mask = only(cpu);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof mask, &mask);
    run_threads(1, &attributes, note_mask);
    pthread_attr_destroy(&attributes);
    print_masks("attribute", masks, 1);
}

static void *spin(void *unused)
{
    struct timespec used = {0};
    while (used.tv_nsec < 300000000 && !used.tv_sec)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void *spin_by_name(void *unused)
{
    pthread_setname_np(pthread_self(), "=busy\033) x");
    return spin(unused);
}

/* The main thread and so many more use 0.3 s of CPU time each. */
static void busy(int count)
{
    static pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        check(pthread_create(&threads[i], NULL, spin_by_name, NULL) == 0, "pthread_create");
    spin(NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static _Noreturn void end_with(int status)
{
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

static void go_on_in_child(int unused)
{
    int status = unused;
    pid_t child = fork();
    if (child && waitpid(child, &status, 0) == child)
        end_with(status);
}

/* Runs the remaining words, in one of the ways that libc has. */
static void launch(int way)
{
    int status = 1;
    pid_t child;
    if (way == 0)
        execvp(rest[0], rest);
    if (way == 1)
        execl(rest[0], rest[0], rest[1], rest[2], NULL);
    if (way == 2)
        execle(rest[0], rest[0], rest[1], rest[2], NULL, environ);
    if (way == 3 && posix_spawnp(&child, rest[0], NULL, NULL, rest, environ) == 0)
        waitpid(child, &status, 0);
    char line[4096];
    snprintf(line, sizeof line, "%s %s %s", rest[0], rest[1], rest[2]);
    if (way == 4)
        status = system(line);
    if (way == 5)
        status = pclose(popen(line, "w"));
    end_with(status);
}

static const struct {
    const char *name;
    void (*run)(int number);
} steps[] = {
    {"main", show_main},        {"pthreads", pthreads}, {"c11", c11_threads},
    {"clone", clones},          {"sleeper", sleeper},   {"helper", helper},
    {"own", set_own_mask},      {"busy", busy},         {"attribute", thread_with_attribute},
    {"fork", go_on_in_child},   {"launch", launch},     {"pool", pool},
    {"count", count_in_thread},
#ifdef __x86_64__
    {"syscall", raw_clone},
#endif
#ifdef _OPENMP
    {"openmp", team},
#endif
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *number = argv[i];
        const char *name = strsep(&number, "=");
        size_t step = 0;
        while (strcmp(steps[step].name, name) != 0)
            check(++step < sizeof steps / sizeof *steps, name);
        rest = argv + i + 1;
        steps[step].run(number ? (int)strtol(number, NULL, 10) : 0);
    }
    return EXIT_SUCCESS;
}
