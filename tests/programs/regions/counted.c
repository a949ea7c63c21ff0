/* For a PMU that counts instructions exactly. */
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "scene.h"

enum { PAIRS = 2000, WATCHED_PAIRS = 200 };

static void forbid_system_calls(void)
{
    struct sock_filter only_exit[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, only_exit}));
}

static void pairs_within(const char *outer, int count)
{
    cw_region_start(outer);
    for (int i = 0; i < count; i++) {
        cw_region_start("empty");
        cw_region_stop("empty");
    }
    cw_region_stop(outer);
}

static void loop_in(const char *region, int (*start)(const char *))
{
    start(region);
    loop_rounds(first_number);
    cw_region_stop(region);
}

static void measure_all(void)
{
    touch_in("empty", 0);
    pairs_within("early", PAIRS);
    pairs_within("between", PAIRS);
    pairs_within("late", PAIRS);
    loop_in("loop", cw_region_start);
}

static void sealed(void)
{
    const char *regions[] = {"empty", "early", "between", "late", "loop"};
    for (size_t i = 0; i < sizeof regions / sizeof *regions; i++)
        MUST(cw_region_register(regions[i]));
    forbid_system_calls();
    measure_all();
    _exit(0);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

/* With a second thread, a region's first calls also tell the others that they are inside. */
static void watched(void)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, idle, NULL));
    touch_in("empty", 0);
    pairs_within("early", WATCHED_PAIRS);
    pairs_within("between", PAIRS);
    pairs_within("late", PAIRS);
}

static void in_turn(void)
{
    static char copied[] = "copied";
    touch_in("one", 0);
    touch_in("other", 0);
    touch_in(copied, 0);
    cw_region_start("in turn");
    for (int i = 0; i < PAIRS / 2; i++) {
        cw_region_start("one");
        cw_region_start("other");
        cw_region_stop("other");
        cw_region_stop("one");
    }
    cw_region_stop("in turn");
    cw_region_start("by text");
    for (int i = 0; i < PAIRS; i++) {
        cw_region_start(copied);
        cw_region_stop(copied);
    }
    cw_region_stop("by text");
}

static void sleep_briefly(void)
{
    usleep(1000);
}

static void change_cpu(void)
{
    static uint64_t moves;
    move_to(++moves % (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
}

static void do_nothing(void)
{
}

/* Its rounds are half before the disturbance and half after it. */
static void disturbed_call(const char *region, void (*disturb)(void), uint64_t rounds)
{
    MUST(cw_region_start(region));
    loop_rounds(rounds / 2);
    disturb();
    loop_rounds(rounds / 2);
    MUST(cw_region_stop(region));
}

/* Each call of "between" follows a disturbance, and each of "across" has one inside. */
static void disturbed_by(void (*disturb)(void))
{
    disturb();
    /* Short calls take a region off the general path. */
    for (int i = 0; i < 2; i++) {
        disturbed_call("across", do_nothing, 0);
        disturbed_call("between", do_nothing, 0);
    }
    for (uint64_t i = 0; i < second_number; i++) {
        disturbed_call("across", disturb, first_number);
        disturb();
        disturbed_call("between", do_nothing, first_number);
    }
}

static void undisturbed(void)
{
    disturbed_by(do_nothing);
}

static void switched(void)
{
    disturbed_by(sleep_briefly);
}

static void moved(void)
{
    disturbed_by(change_cpu);
}

/* Takes so many counters that the markers' group must take turns with these. */
static void crowded(void)
{
    for (int i = 0, leader = -1; i < 5; i++) {
        struct perf_event_attr attributes = {
            .size = sizeof attributes, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1};
        int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, 0);
        if (descriptor < 0)
            give_up("perf_event_open");
        leader = i ? leader : descriptor;
    }
    undisturbed();
}

static volatile sig_atomic_t signals;

/* Each signal comes a little later than the last, and so at another step of a marker. */
static void sleep_and_ring_again(int number)
{
    (void)number;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    signals++;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200 + signals % 97}, NULL);
}

static void interrupted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = sleep_and_ring_again}, NULL);
    raise(SIGALRM);
    while ((uint64_t)signals < second_number)
        disturbed_call("across", do_nothing, first_number);
    signal(SIGALRM, SIG_IGN);
}

/* The child has none of the pages that its parent reads. */
static void forked(void)
{
    undisturbed();
    MUST(cw_region_start("fork"));
    pid_t child = fork();
    if (child == 0) {
        undisturbed();
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    MUST(status);
    MUST(cw_region_stop("fork"));
    undisturbed();
}

static void regrouped(void)
{
    for (int i = 0; i < 4; i++) {
        undisturbed();
        EXPECT(cw_marker_next_group() >= 0, 1);
    }
}

static void pool(void)
{
    MUST(cw_region_start_process("pool"));
    on_threads(3, loop_rounds, first_number);
    MUST(cw_region_stop("pool"));
    loop_in("loop", cw_region_start);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"open", measure_all},
        {"sealed", sealed},
        {"watched", watched},
        {"in-turn", in_turn},
        {"undisturbed", undisturbed},
        {"switched", switched},
        {"moved", moved},
        {"crowded", crowded},
        {"interrupted", interrupted},
        {"forked", forked},
        {"regrouped", regrouped},
        {"pool", pool},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
