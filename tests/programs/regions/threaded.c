/* Regions of many threads. The first number is how many there are. */
#include <fcntl.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "scene.h"

static pthread_barrier_t barrier;

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void run_team(void (*work)(uint64_t))
{
    pthread_barrier_init(&barrier, NULL, (unsigned)first_number);
    on_threads(first_number, work, second_number);
}

static void touch_thrice(uint64_t pages)
{
    warm_up();
    for (int i = 0; i < 3; i++)
        touch_in("work", pages);
}

static void pthreads(void)
{
    run_team(touch_thrice);
}

static void call_often(uint64_t calls)
{
    warm_up();
    touch_in("work", 1);
    meet();
    int own = open("/dev/null", O_RDONLY);
    EXPECT(own >= 0 && close(own) == 0, true);
    meet();
    for (uint64_t i = 1; i < calls; i++)
        touch_in("work", 0);
}

static void crowd(void)
{
    struct rlimit before, after;
    getrlimit(RLIMIT_NOFILE, &before);
    run_team(call_often);
    getrlimit(RLIMIT_NOFILE, &after);
    EXPECT((long long)after.rlim_cur, (long long)before.rlim_cur);
}

static void touch_together(uint64_t pages)
{
    warm_up();
    cw_region_start("together");
    meet();
    touch_pages(pages);
    usleep(50000);
    meet();
    cw_region_stop("together");
}

static void touch_in_turn(uint64_t pages)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    touch_in("in turn", pages);
    pthread_mutex_unlock(&turn);
}

static void timing(void)
{
    run_team(touch_together);
    run_team(touch_in_turn);
}

static void touch_on_cue(uint64_t pages)
{
    for (int round = 0; round < 2; round++) {
        meet();
        touch_pages(pages);
        meet();
    }
}

static pthread_t start_thread(struct thread_work *work)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, thread_work_run, work));
    return thread;
}

static void mark_then_touch_on_cue(uint64_t pages)
{
    touch_in("own", 1);
    meet();
    touch_on_cue(pages);
}

static void wait_then_touch_on_cue(uint64_t pages)
{
    meet();
    touch_on_cue(pages);
}

/* A pool that is there before the region: one thread of it marks regions, and one does not. */
static void old_pool(void)
{
    pthread_barrier_init(&barrier, NULL, 3);
    struct thread_work work[] = {{mark_then_touch_on_cue, first_number},
                                 {wait_then_touch_on_cue, first_number}};
    pthread_t threads[] = {start_thread(&work[0]), start_thread(&work[1])};
    meet();
    for (int round = 0; round < 2; round++) {
        MUST(cw_region_start_process("library"));
        meet();
        touch_pages(first_number);
        meet();
        MUST(cw_region_stop("library"));
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

/* Threads that start and end inside the region, first without and then with regions of their own.
 */
static void new_pool(void)
{
    cw_region_start("caller");
    MUST(cw_region_start_process("library"));
    run_team(touch_pages);
    MUST(cw_region_stop("library"));
    cw_region_stop("caller");
    MUST(cw_region_start_process("marked"));
    run_team(touch_thrice);
    MUST(cw_region_stop("marked"));
}

static void touch_across_switch(uint64_t pages)
{
    cw_region_start("across");
    cw_region_start_process("process");
    touch_on_cue(pages);
    meet();
    cw_region_stop("process");
    cw_region_stop("across");
}

/* The main thread switches the group while another is inside its regions. */
static void switching(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    struct thread_work work = {touch_across_switch, first_number};
    pthread_t thread = start_thread(&work);
    meet();
    EXPECT(cw_region_start_process("process"), -EBUSY);
    meet();
    EXPECT(cw_marker_next_group(), 1);
    meet();
    touch_pages(first_number);
    meet();
    meet();
    pthread_join(thread, NULL);
}

static void leave_open(uint64_t pages)
{
    touch_in("work", pages);
    cw_region_start("work");
}

static void quitter(void)
{
    struct thread_work work = {leave_open, first_number};
    pthread_join(start_thread(&work), NULL);
    touch_in("work", first_number);
}

static void touch_then_mark(uint64_t pages)
{
    touch_pages(pages);
    touch_in("work", pages / 10);
}

static void late(void)
{
    run_team(touch_then_mark);
}

/* Two threads take turns. Each hundredth call is started by one and stopped by the other. */
static void hand_over_calls(uint64_t is_first)
{
    warm_up();
    for (uint64_t round = 0; round < 10; round++) {
        for (int i = 0; i < 99; i++)
            touch_in("task", 1);
        if (round % 2 == is_first)
            cw_region_start("task");
        meet();
        if (round % 2 != is_first)
            cw_region_stop("task");
        touch_pages(100);
    }
}

static void untied(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    struct thread_work work = {hand_over_calls, 0};
    pthread_t thread = start_thread(&work);
    hand_over_calls(1);
    pthread_join(thread, NULL);
}

static int stopping;

static void mark_until_stopped(uint64_t is_first)
{
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
        cw_region_start("busy");
        if (is_first && cw_region_start_process("process") == 0)
            cw_region_stop("process");
        cw_region_stop("busy");
        usleep(20);
    }
}

/* Opens, switches, reads and closes under the feet of threads that were there before. */
static void turmoil(void)
{
    struct thread_work work[] = {{mark_until_stopped, 1}, {mark_until_stopped, 0}};
    pthread_t threads[] = {start_thread(&work[0]), start_thread(&work[1])};
    const char *groups[] = {"page-faults", "task-clock", NULL};
    for (uint64_t round = 0; round < first_number; round++) {
        MUST(cw_marker_open(&(struct cw_marker_options){.size = sizeof(struct cw_marker_options),
                                                        .groups = groups}));
        for (int i = 0; i < 6; i++) {
            struct cw_result *result;
            usleep(300);
            cw_marker_next_group();
            MUST(cw_marker_result(&result));
            cw_result_free(result);
        }
        MUST(cw_marker_close(NULL));
    }
    __atomic_store_n(&stopping, 1, __ATOMIC_RELAXED);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"pthreads", pthreads},
        {"crowd", crowd},
        {"timing", timing},
        {"old-pool", old_pool},
        {"new-pool", new_pool},
        {"switch", switching},
        {"quitter", quitter},
        {"turmoil", turmoil},
        {"late", late},
        {"untied", untied},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
