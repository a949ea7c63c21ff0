/*
 * interrupted ROUNDS EVENT [EVENT]
 * A profiler's timer reads a set while the program does. The first event counts page faults, of
 * which each round has one. Prints the signals, the sum of the laps, and whether a reading failed
 * or was wrong.
 */
#include <papi.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>

#include "work.h"

enum { MOST_EVENTS = 2, PERIOD_US = 40, READS = 4, EARLIER_MS = 400 };
enum { MOST_FAULTS = 50, LONGEST_LAP_NS = 200000000 };

static int set = PAPI_NULL;
static volatile sig_atomic_t signals, mistakes;

/* Since the last lap there has been little time, and one fault beside those of code and stack. */
static void read_set(void)
{
    long long values[MOST_EVENTS] = {0};
    if (PAPI_read(set, values) != PAPI_OK || values[0] > MOST_FAULTS || values[1] > LONGEST_LAP_NS)
        mistakes = 1;
}

/* The timer is set anew each time, so that the program gets on however slow the machine is. */
static void on_timer(int number)
{
    (void)number;
    read_set();
    signals++;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = PERIOD_US}, NULL);
}

static long long count_rounds(uint64_t rounds, volatile char *page)
{
    long long sums[MOST_EVENTS] = {0};
    if (PAPI_reset(set) != PAPI_OK)
        give_up("PAPI_reset");
    while (rounds--) {
        madvise((void *)page, 1, MADV_DONTNEED);
        *page = 1;
        for (int i = 0; i < READS; i++)
            read_set();
        if (PAPI_accum(set, sums) != PAPI_OK || PAPI_stop(set, NULL) != PAPI_OK ||
            PAPI_start(set) != PAPI_OK)
            mistakes = 1;
    }
    return *sums;
}

int main(int argc, char **argv)
{
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc < 3 || argc > 2 + MOST_EVENTS || page == MAP_FAILED ||
        PAPI_library_init(PAPI_VER_CURRENT) < 0 || PAPI_create_eventset(&set) != PAPI_OK)
        give_up("starting");
    for (int i = 2; i < argc; i++)
        if (PAPI_add_named_event(set, argv[i]) != PAPI_OK)
            give_up(argv[i]);
    spin_ms(EARLIER_MS);
    if (PAPI_start(set) != PAPI_OK)
        give_up("PAPI_start");
    uint64_t rounds = number_argument(argc, argv, 1, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    raise(SIGALRM);
    /* The first rounds bring in the pages of the code and the stack. */
    count_rounds(rounds, page);
    mistakes = 0;
    long long sum = count_rounds(rounds, page);
    bool has_mistakes = mistakes;
    signal(SIGALRM, SIG_IGN);
    printf("%d %lld %d\n", signals, sum, has_mistakes);
    return 0;
}
