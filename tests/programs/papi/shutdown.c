/*
 * shutdown ROUNDS
 * Shuts PAPI down while other threads count. Prints how many calls gave what they should not, how
 * many overflows were handled before and after a shutdown, and how many descriptors stay open.
 */
#include <dirent.h>
#include <papi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "work.h"

enum { PAGES = 100 };

static pthread_barrier_t meeting;
static atomic_int mistakes, overflows[2];
static atomic_bool is_shut;
static int shared_set;

static void expect(int result, int wanted)
{
    mistakes += result != wanted;
}

static int new_set(void)
{
    int set = PAPI_NULL;
    expect(PAPI_create_eventset(&set), PAPI_OK);
    expect(PAPI_add_named_event(set, "page-faults"), PAPI_OK);
    return set;
}

static void read_until_shut(int set)
{
    long long value;
    int result;
    pthread_barrier_wait(&meeting);
    while ((result = PAPI_read(set, &value)) == PAPI_OK)
        PAPI_set_thr_specific(PAPI_USR1_TLS, &value);
    expect(result, PAPI_ENOEVST);
    pthread_barrier_wait(&meeting);
}

static void read_own(void)
{
    int set = new_set();
    expect(PAPI_start(set), PAPI_OK);
    read_until_shut(set);
}

static void read_shared(void)
{
    read_until_shut(shared_set);
}

static void change_own(void)
{
    int set = new_set(), result;
    pthread_barrier_wait(&meeting);
    while ((result = PAPI_set_multiplex(set)) == PAPI_OK)
        continue;
    expect(result, PAPI_ENOEVST);
    pthread_barrier_wait(&meeting);
}

static void count_overflow(int handle, void *address, long long vector, void *context)
{
    (void)handle, (void)address, (void)vector, (void)context;
    overflows[is_shut]++;
}

static void overflow_own(void)
{
    int set = new_set(), code = 0;
    expect(PAPI_event_name_to_code("page-faults", &code), PAPI_OK);
    expect(PAPI_overflow(set, code, PAGES / 2, 0, count_overflow), PAPI_OK);
    expect(PAPI_start(set), PAPI_OK);
    touch_pages(PAGES);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    touch_pages(PAGES);
}

static void (*const jobs[])(void) = {read_own, read_shared, change_own, overflow_own};
enum { THREADS = sizeof jobs / sizeof *jobs };

static pid_t thread_ids[THREADS];

static void *work(void *id)
{
    *(pid_t *)id = gettid();
    jobs[(pid_t *)id - thread_ids]();
    return NULL;
}

static void run_round(void)
{
    pthread_t threads[THREADS];
    is_shut = false;
    PAPI_library_init(PAPI_VER_CURRENT);
    shared_set = new_set();
    expect(PAPI_attach(shared_set, (unsigned long)getpid()), PAPI_OK);
    expect(PAPI_start(shared_set), PAPI_OK);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, &thread_ids[i]) != 0)
            give_up("pthread_create");
    pthread_barrier_wait(&meeting);
    PAPI_shutdown();
    is_shut = true;
    pthread_barrier_wait(&meeting);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        /* A thread outlives its joining by a moment. */
        while (tgkill(getpid(), thread_ids[i], 0) == 0)
            sched_yield();
    }
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        give_up("opendir");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

int main(int argc, char **argv)
{
    int descriptors = count_descriptors();
    pthread_barrier_init(&meeting, NULL, THREADS + 1);
    for (uint64_t round = number_argument(argc, argv, 1, 1); round--;)
        run_round();
    PAPI_shutdown();
    printf("%d %d %d %d\n", mistakes, overflows[false], overflows[true],
           count_descriptors() - descriptors);
    return 0;
}
