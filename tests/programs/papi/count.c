/*
 * count touch|loop AMOUNT THREADS [multiplex|kernel] EVENT...
 * Each thread counts its own work, and prints for each event its value or why it was refused.
 */
#include <papi.h>
#include <string.h>

#include "work.h"

enum { MOST_EVENTS = 32 };

static void (*work)(uint64_t);
static char **names;
static int multiplexed;

static void count(uint64_t amount)
{
    int set = PAPI_NULL, added[MOST_EVENTS], name_count = 0;
    long long values[MOST_EVENTS];
    PAPI_register_thread();
    PAPI_create_eventset(&set);
    PAPI_assign_eventset_component(set, 0);
    if (multiplexed)
        PAPI_set_multiplex(set);
    for (; name_count < MOST_EVENTS && names[name_count]; name_count++)
        if ((added[name_count] = PAPI_add_named_event(set, names[name_count])) < 0)
            PAPI_perror(names[name_count]);
    work(1);
    PAPI_start(set);
    work(amount);
    int stopped = PAPI_stop(set, values);
    for (int i = 0, next = 0; i < name_count; i++)
        printf("%s %lld\n", names[i], added[i] ? added[i] : stopped ? stopped : values[next++]);
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
    PAPI_unregister_thread();
}

int main(int argc, char **argv)
{
    if (argc < 5 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return EXIT_FAILURE;
    PAPI_thread_init(pthread_self);
    work = strcmp(argv[1], "loop") == 0 ? loop_rounds : touch_pages;
    multiplexed = strcmp(argv[4], "multiplex") == 0;
    int in_kernel = strcmp(argv[4], "kernel") == 0;
    if (in_kernel)
        PAPI_set_domain(PAPI_DOM_KERNEL);
    names = argv + 4 + multiplexed + in_kernel;
    on_threads(number_argument(argc, argv, 3, 1), count, number_argument(argc, argv, 2, 0));
    PAPI_shutdown();
    return 0;
}
