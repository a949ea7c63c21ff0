/*
 * Times the markers beside their peers, and prints "NAME NANOSECONDS" for a pair of each. All take
 * turns in short rounds, and each has its median taken, so that a change of load meets them alike.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <likwid.h>

#ifdef WITH_PAPI
#include <papi.h>
#endif

#include "scene.h"

enum { EVENTS = 4, REGIONS = 10000, ROUNDS = 2001, MOST_CONTENDERS = 8 };

static int floor_group = -1;
static char names[REGIONS][20];

static void open_floor(void)
{
    static const uint64_t events[EVENTS] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK,
                                            PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                            PERF_COUNT_SW_PAGE_FAULTS_MAJ};
    for (int i = 0; i < EVENTS; i++) {
        struct perf_event_attr attributes = {.size = sizeof attributes,
                                             .type = PERF_TYPE_SOFTWARE,
                                             .config = events[i],
                                             .read_format = PERF_FORMAT_GROUP,
                                             .exclude_kernel = 1,
                                             .exclude_hv = 1};
        int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, floor_group, 0);
        if (descriptor < 0)
            give_up("perf_event_open");
        floor_group = i ? floor_group : descriptor;
    }
    /* Members that join a running group start at the next context switch. */
    usleep(1000);
}

static void two_reads(void)
{
    uint64_t values[1 + EVENTS];
    for (int i = 0; i < 2; i++)
        if (read(floor_group, values, sizeof values) < 0)
            give_up("read");
}

/* Through a pointer, as calls into a shared library are. */
static void two_empty_calls(void)
{
    static const char *(*volatile empty)(void) = cw_version;
    empty();
    empty();
}

static void pair(const char *name)
{
    cw_region_start(name);
    cw_region_stop(name);
}

static void one_region(void)
{
    cw_region_start("kernel");
    cw_region_stop("kernel");
}

static void regions_in_order(void)
{
    static unsigned next;
    pair(names[next++ % REGIONS]);
}

static void regions_at_random(void)
{
    static uint32_t state;
    state = state * 1664525 + 1013904223;
    pair(names[(uint64_t)state * REGIONS >> 32]);
}

static void one_in_hundred(void)
{
    pair("sampled");
}

static void whole_process(void)
{
    cw_region_start_process("process");
    cw_region_stop("process");
}

struct contender {
    const char *name;
    void (*pair)(void);
};

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Prints each one's round of that rank, from the fastest on. */
static void race_for_rank(const struct contender *contenders, int rounds, int pairs, int rank)
{
    static double times[MOST_CONTENDERS][ROUNDS];
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; contenders[i].name; i++) {
            double start = now_ns();
            for (int j = 0; j < pairs; j++)
                contenders[i].pair();
            times[i][round] = (now_ns() - start) / pairs;
        }
    }
    for (int i = 0; contenders[i].name; i++) {
        qsort(times[i], (size_t)rounds, sizeof(double), compare_times);
        printf("%s %.2f\n", contenders[i].name, times[i][rank]);
    }
}

static void race(const struct contender *contenders, int pairs)
{
    race_for_rank(contenders, ROUNDS, pairs, ROUNDS / 2);
}

static void race_with_floor(void (*ours)(void), int pairs)
{
    open_floor();
    race((const struct contender[]){{"peer", two_reads}, {"ours", ours}, {0}}, pairs);
}

static void off(void)
{
    race((const struct contender[]){{"peer", two_empty_calls}, {"ours", one_region}, {0}}, 4000);
}

static void one(void)
{
    race_with_floor(one_region, 50);
}

static void best_of_long_rounds(void)
{
    open_floor();
    race_for_rank((const struct contender[]){{"peer", two_reads}, {"ours", one_region}, {0}}, 40,
                  5000, 0);
}

static void many(void)
{
    for (int i = 0; i < REGIONS; i++) {
        snprintf(names[i], sizeof names[i], "region%d", i);
        pair(names[i]);
    }
    race_with_floor(first_number ? regions_at_random : regions_in_order, 50);
}

static void sampled(void)
{
    cw_region_sample("sampled", 100);
    race_with_floor(one_in_hundred, 100);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void process(void)
{
    pthread_t thread;
    for (uint64_t i = 1; i < first_number; i++)
        MUST(pthread_create(&thread, NULL, idle, NULL));
    race_with_floor(whole_process, 2);
}

static void likwid_pair(void)
{
    MUST(likwid_markerStartRegion("kernel"));
    MUST(likwid_markerStopRegion("kernel"));
}

static void likwid(void)
{
    likwid_markerInit();
    race_with_floor(likwid_pair, 50);
}

#ifdef WITH_PAPI
static void papi_pair(void)
{
    MUST(PAPI_hl_region_begin("kernel"));
    MUST(PAPI_hl_region_end("kernel"));
}

static void papi(void)
{
    race_with_floor(papi_pair, 25);
}
#endif

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"off", off},
        {"one", one},
        {"best", best_of_long_rounds},
        {"many", many},
        {"sampled", sampled},
        {"process", process},
        {"likwid", likwid},
#ifdef WITH_PAPI
        {"papi", papi},
#endif
        {0},
    };
    return play_scene(scenes, argc, argv);
}
