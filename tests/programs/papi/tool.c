/*
 * tool WAY EVENT
 * Does with a set what tools do, and prints the result of the first call that failed or 0, and two
 * numbers. Each WAY is a function below.
 */
#include <dirent.h>
#include <papi.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

enum { PAGES = 1000, THRESHOLD = 100 };

static int set = PAPI_NULL, code, failure;
static long long values[2];
static volatile long long calls[2];

static void check(int result)
{
    failure = failure ? failure : result;
}

static void read_too(int handle, void *address, long long vector, void *context)
{
    (void)address, (void)vector, (void)context;
    check(PAPI_read(handle, (long long[1]){0}));
    calls[0]++;
}

/* Gives the sum of many laps that ticks fall into, and what the handler's calls stand for. */
static void accumulating(void)
{
    check(PAPI_add_event(set, code));
    check(PAPI_set_opt(PAPI_DEF_ITIMER_NS, &(PAPI_option_t){.itimer.ns = 100000}));
    check(PAPI_overflow(set, code, THRESHOLD, PAPI_OVERFLOW_FORCE_SW, read_too));
    check(PAPI_start(set));
    for (int i = 0; i < 20 * PAGES; i++) {
        touch_pages(1);
        check(PAPI_accum(set, values));
    }
    check(PAPI_stop(set, NULL));
    values[1] = calls[0] * THRESHOLD;
}

static void take_lap(int handle, void *address, long long vector, void *context)
{
    (void)address, (void)context;
    check(PAPI_accum(handle, values));
    calls[vector >> 1]++;
}

/* Gives the calls for two events that count the same, where the handler resets the set. */
static void resetting(void)
{
    int codes[] = {code, 0};
    check(PAPI_event_name_to_code("minor-faults", &codes[1]));
    check(PAPI_add_events(set, codes, 2));
    for (int i = 0; i < 2; i++)
        check(PAPI_overflow(set, codes[i], THRESHOLD, PAPI_OVERFLOW_FORCE_SW, take_lap));
    check(PAPI_start(set));
    touch_pages(5 * PAGES);
    while (!failure && (calls[0] < 5 * PAGES / THRESHOLD || calls[1] < 5 * PAGES / THRESHOLD))
        loop_rounds(10000);
    check(PAPI_stop(set, NULL));
    values[0] = calls[0];
    values[1] = calls[1];
}

static void restart(int handle, void *address, long long vector, void *context)
{
    (void)address, (void)vector, (void)context;
    check(PAPI_stop(handle, (long long[1]){0}));
    check(PAPI_start(handle));
    calls[0]++;
}

/* Gives the calls of a handler that stops and starts its set. */
static void restarting(void)
{
    check(PAPI_add_event(set, code));
    check(PAPI_overflow(set, code, THRESHOLD, 0, restart));
    check(PAPI_start(set));
    touch_pages(PAGES);
    check(PAPI_stop(set, NULL));
    values[0] = calls[0];
}

/* Reads a multiplexed set that is young, but has lost its counters for good. */
static void closing(void)
{
    check(PAPI_set_multiplex(set));
    check(PAPI_add_event(set, code));
    check(PAPI_start(set));
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && descriptor != dirfd(folder))
            close(descriptor);
    }
    if (folder)
        closedir(folder);
    check(PAPI_stop(set, values));
}

static void inheriting(void)
{
    check(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    check(PAPI_add_event(set, code));
    check(PAPI_start(set));
    if (fork() == 0) {
        touch_pages(PAGES);
        _exit(0);
    }
    wait(NULL);
    check(PAPI_stop(set, values));
}

static void work_on(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    check(sched_setaffinity(0, sizeof cpus, &cpus));
    touch_pages(PAGES);
}

/* Gives what a set of CPU 1 has counted after work on CPU 0, and after as much on its own. */
static void moving(void)
{
    work_on(0);
    check(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, 1}}));
    check(PAPI_add_event(set, code));
    check(PAPI_start(set));
    work_on(0);
    check(PAPI_read(set, &values[0]));
    work_on(1);
    check(PAPI_stop(set, &values[1]));
}

/* Reads a multiplexed set at once, and again after some milliseconds away from its counters. */
static void waiting(void)
{
    work_on(1);
    check(PAPI_set_multiplex(set));
    check(PAPI_add_event(set, code));
    work_on(0);
    check(PAPI_start(set));
    int at_once = PAPI_read(set, (long long[1]){0});
    loop_rounds(100000000);
    values[1] = PAPI_stop(set, values);
    values[0] = at_once;
}

static atomic_bool has_forked;

static void *look_up(void *nothing)
{
    while (!has_forked)
        PAPI_query_named_event("nonsense");
    return nothing;
}

/* Gives how many children could look up a name, while a thread of their parent did so too. */
static void forking(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, look_up, NULL);
    for (int i = 0, status = 0; i < 10 && !status; i++) {
        if (fork() == 0) {
            alarm(20);
            _exit(PAPI_event_name_to_code("cs", &code) != PAPI_OK);
        }
        wait(&status);
        values[0] += !status;
    }
    has_forked = 1;
    pthread_join(thread, NULL);
}

/* Gives how many sets can be made, and the handle that comes after one has been destroyed. */
static void hoarding(void)
{
    for (int next = PAPI_NULL; !failure; next = PAPI_NULL, values[0]++)
        check(PAPI_create_eventset(&next));
    int handle = 7;
    PAPI_destroy_eventset(&handle);
    PAPI_create_eventset(&handle);
    values[1] = handle;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"accumulating", accumulating}, {"resetting", resetting}, {"closing", closing},
                {"inheriting", inheriting},     {"moving", moving},       {"waiting", waiting},
                {"restarting", restarting},     {"forking", forking},     {"hoarding", hoarding}};
    if (argc != 3 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return EXIT_FAILURE;
    check(PAPI_create_eventset(&set));
    check(PAPI_assign_eventset_component(set, 0));
    check(PAPI_event_name_to_code(argv[2], &code));
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    printf("%d %lld %lld\n", failure, values[0], values[1]);
    return 0;
}
