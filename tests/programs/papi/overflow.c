/*
 * overflow touch|loop AMOUNT THREADS THRESHOLD WAY EVENT
 * Each thread works with a handler on the event. It prints the result of the first call that failed
 * or 0, the event's value, its overflows, and how many of those came from the program's own code.
 * WAY is counter, polled, or one of these with a counter: reading and working, which the handler
 * does; stopping, at its third call; blocked, for the signal during the work.
 */
#include <papi.h>
#include <string.h>

#include "work.h"

static void (*work)(uint64_t);
static const char *way, *event;
static int threshold;
static const PAPI_address_map_t *program;

static _Thread_local int failure, overflows, in_program;
static _Thread_local long long value;

static int is_way(const char *name)
{
    return strcmp(way, name) == 0;
}

static void check(int result)
{
    failure = failure ? failure : result;
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
    check(vector == 1 && context ? PAPI_OK : PAPI_EBUG);
    overflows++;
    in_program += program->text_start <= address && address < program->text_end;
    if (is_way("reading")) {
        check(PAPI_read(set, &value));
        check(value / threshold == overflows ? PAPI_OK : PAPI_EBUG);
    }
    if (is_way("working"))
        work(2 * (uint64_t)threshold);
    if (is_way("stopping") && overflows == 3)
        check(PAPI_stop(set, &value));
}

static void sample(uint64_t amount)
{
    int set = PAPI_NULL, code = 0;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, PAPI_get_component_info(0)->hardware_intr_sig);
    check(PAPI_create_eventset(&set));
    check(PAPI_event_name_to_code(event, &code));
    check(PAPI_add_event(set, code));
    check(PAPI_overflow(set, code, threshold, is_way("polled") ? PAPI_OVERFLOW_FORCE_SW : 0,
                        on_overflow));
    pthread_sigmask(is_way("blocked") ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
    check(PAPI_start(set));
    work(amount);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    /* The tick that finds the last overflows is still to come. */
    while (is_way("polled") && !failure && PAPI_read(set, &value) == PAPI_OK &&
           overflows < value / threshold)
        loop_rounds(10000);
    check(PAPI_stop(set, &value));
    check(PAPI_read(set, &value));
    printf("%d %lld %d %d\n", failure, value, overflows, in_program);
}

int main(int argc, char **argv)
{
    if (argc != 7 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return EXIT_FAILURE;
    PAPI_thread_init(pthread_self);
    work = strcmp(argv[1], "loop") == 0 ? loop_rounds : touch_pages;
    threshold = (int)number_argument(argc, argv, 4, 0);
    way = argv[5];
    event = argv[6];
    program = &PAPI_get_executable_info()->address_info;
    on_threads(number_argument(argc, argv, 3, 1), sample, number_argument(argc, argv, 2, 0));
    PAPI_shutdown();
    return 0;
}
