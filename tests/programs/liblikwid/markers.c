#define LIKWID_PERFMON
#include <likwid-marker.h>
#include <sys/wait.h>

#include "scene.h"

static void touch_in(const char *tag, uint64_t pages)
{
    LIKWID_MARKER_START(tag);
    touch_pages(pages);
    LIKWID_MARKER_STOP(tag);
}

static void show_region(const char *label, const char *tag, int room)
{
    double events[8] = {0}, seconds = -1;
    int count = room, calls = -1;
    LIKWID_MARKER_GET(tag, &count, events, &seconds, &calls);
    printf("%s = %d %d %d %.0f %.0f\n", label, count, calls, seconds > 0, events[0], events[1]);
}

static void *work_on_cpu(void *cpu)
{
    if (!likwid_pinThread(atoi(cpu)))
        give_up("likwid_pinThread");
    LIKWID_MARKER_THREADINIT;
    for (int i = 0; i < 3; i++)
        touch_in("foo", 100);
    touch_in("foobar", 500);
    show_region(cpu, "foo", 2);
    return NULL;
}

/* One thread after the other, on the CPUs that are named. */
static void threads(void)
{
    LIKWID_MARKER_INIT;
    pthread_t thread;
    for (char **cpu = scene_words; *cpu; cpu++)
        if (pthread_create(&thread, NULL, work_on_cpu, *cpu) || pthread_join(thread, NULL))
            give_up("pthread_create");
    LIKWID_MARKER_CLOSE;
}

static void misuse(void)
{
    printf("before = %d\n", likwid_markerStartRegion("a"));
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_INIT;
    SHOW(likwid_markerStopRegion("unknown"));
    SHOW(likwid_markerResetRegion("unheard of"));
    show_region("unknown", "not seen", 2);
    SHOW(likwid_markerRegisterRegion("registered"));
    SHOW(likwid_markerStartRegion("a"));
    printf("reset running = %d\n", likwid_markerResetRegion("a"));
    touch_pages(700);
    SHOW(likwid_markerStopRegion("a"));
    printf("stop again = %d\n", likwid_markerStopRegion("a"));
    SHOW(likwid_markerResetRegion("a"));
    touch_in("a", 200);
    show_region("little room", "a", 1);
    LIKWID_MARKER_GET("a", NULL, NULL, NULL, NULL);
    LIKWID_MARKER_START("never stopped");
    LIKWID_MARKER_CLOSE;
    LIKWID_MARKER_CLOSE;
    printf("after = %d\n", likwid_markerStartRegion("a"));
}

static void groups(void)
{
    LIKWID_MARKER_INIT;
    for (int i = 1; i <= 3; i++) {
        printf("group %d = %d\n", i, perfmon_getIdOfActiveGroup());
        touch_in("a", 100 * i);
        LIKWID_MARKER_SWITCH;
    }
    LIKWID_MARKER_CLOSE;
}

/* As timemory does: any label, registered on every use, and no Close. */
static void never_closes(void)
{
    LIKWID_MARKER_INIT;
    for (int i = 0; i < 10; i++) {
        char label[64];
        snprintf(label, sizeof label, "ns::f(int)/a-b.cpp:%d", i % 2);
        LIKWID_MARKER_THREADINIT;
        LIKWID_MARKER_REGISTER(label);
        touch_in(label, 100);
        show_region("last", label, 8);
    }
    fflush(stdout);
    if (fork() == 0)
        exit(0);
    wait(NULL);
    printf("file after the child = %d\n", access(getenv("LIKWID_FILEPATH"), F_OK) == 0);
}

static void *show_cpu(void *unused)
{
    LIKWID_MARKER_THREADINIT;
    printf("thread = %d\n", likwid_getProcessorId());
    return unused;
}

static void pinned(void)
{
    LIKWID_MARKER_INIT;
    printf("main = %d\n", likwid_getProcessorId());
    pthread_t thread;
    if (pthread_create(&thread, NULL, show_cpu, NULL) || pthread_join(thread, NULL))
        give_up("pthread_create");
    SHOW(likwid_pinThread(60000));
}

static void show_file(int round)
{
    int regions = perfmon_readMarkerFile(getenv("LIKWID_FILEPATH"));
    printf("%d regions = %d\n", round, regions);
    for (int region = 0; region < regions; region++) {
        int group = perfmon_getGroupOfRegion(region), cpu = -1;
        const char *name = perfmon_getGroupName(group);
        perfmon_getCpulistOfRegion(region, 1, &cpu);
        printf("%d %s = %s %d %d %d\n", round, name, perfmon_getTagOfRegion(region),
               perfmon_getThreadsOfRegion(region), perfmon_getCountOfRegion(region, 0), cpu);
        printf("%d %s seconds = %.17g\n", round, name, perfmon_getTimeOfRegion(region, 0));
        for (int i = 0; i < perfmon_getEventsOfRegion(region); i++)
            printf("%d %s %s = %.17g\n", round, name, perfmon_getEventName(group, i),
                   perfmon_getResultOfRegionThread(region, i, 0));
        for (int i = 0; i < perfmon_getNumberOfMetrics(group); i++)
            printf("%d %s %s = %.17g\n", round, name, perfmon_getMetricName(group, i),
                   perfmon_getMetricOfRegionThread(region, i, 0));
    }
}

/* As LIKWID.jl does: a round for each word, whose results the program reads itself. */
static void rounds(void)
{
    for (int round = 0; scene_words[round]; round++) {
        setenv("LIKWID_EVENTS", scene_words[round], 1);
        int cpu = likwid_getProcessorId();
        likwid_pinThread(cpu);
        LIKWID_MARKER_INIT;
        if (topology_init() || perfmon_init(1, &cpu))
            give_up("perfmon_init");
        for (int i = 0; i < perfmon_getNumberOfGroups(); i++) {
            touch_in("work", 300);
            LIKWID_MARKER_SWITCH;
        }
        LIKWID_MARKER_CLOSE;
        show_file(round);
        perfmon_finalize();
    }
}

static void read_file(void)
{
    show_file(0);
}

static void empty_region(void)
{
    LIKWID_MARKER_INIT;
    for (int i = 0; i < 1000; i++) {
        LIKWID_MARKER_START("empty");
        LIKWID_MARKER_STOP("empty");
    }
    LIKWID_MARKER_CLOSE;
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"threads", threads},
        {"misuse", misuse},
        {"groups", groups},
        {"pinned", pinned},
        {"rounds", rounds},
        {"read", read_file},
        {"never-closes", never_closes},
        {"empty", empty_region},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
