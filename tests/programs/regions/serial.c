/* Regions of one thread, and the ways in which a process can end. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "scene.h"

static void plain(void)
{
    touch_in("work", first_number);
}

static void nested(void)
{
    cw_region_start("outer");
    touch_pages(100);
    for (int i = 0; i < 3; i++)
        touch_in("inner", 200);
    cw_region_stop("outer");
    touch_pages(5000);
}

static void overlapping(void)
{
    cw_region_start("a");
    touch_pages(10);
    cw_region_start("b");
    touch_pages(200);
    cw_region_stop("a");
    touch_pages(3000);
    cw_region_stop("b");
}

static void recursive(void)
{
    for (int depth = 0; depth < (int)first_number; depth++) {
        MUST(cw_region_start("descend"));
        touch_pages(10);
    }
    for (int depth = 0; depth < (int)first_number; depth++)
        MUST(cw_region_stop("descend"));
}

static void named(void)
{
    for (uint64_t i = 0; scene_words[i]; i++)
        touch_in(scene_words[i], i + 1);
}

/* All names pass through one buffer, and all are new while "all" is open. */
static void many(void)
{
    char name[32];
    snprintf(name, sizeof name, "r%d", 0);
    cw_region_start("all");
    for (int round = 0; round < 2; round++) {
        for (uint64_t i = first_number; i > 0; i--) {
            snprintf(name, sizeof name, "r%d", (int)i);
            touch_in(name, 1);
        }
    }
    cw_region_stop("all");
}

static void misused(void)
{
    static char too_long[CW_REGION_NAME_MAX + 2];
    memset(too_long, 'x', CW_REGION_NAME_MAX + 1);
    EXPECT(cw_region_start(""), -EINVAL);
    EXPECT(cw_region_start(NULL), -EINVAL);
    EXPECT(cw_region_stop(NULL), -EINVAL);
    EXPECT(cw_region_start(too_long), -EINVAL);
    EXPECT(cw_region_stop("never"), -ENOENT);
    EXPECT(cw_region_reset("unknown"), -ENOENT);
    EXPECT(cw_region_sample("work", 0), -EINVAL);
    touch_in("work", 7);
    EXPECT(cw_region_stop("work"), -ENOENT);
    EXPECT(cw_region_start_process("work"), -EINVAL);
    MUST(cw_region_start("work"));
    EXPECT(cw_region_reset("work"), -EBUSY);
    MUST(cw_region_stop("work"));
}

static void reset(void)
{
    MUST(cw_region_register("unused"));
    touch_in("work", 1000);
    MUST(cw_region_reset("work"));
    touch_in("work", 30);
}

static void sampled(void)
{
    MUST(cw_region_sample("short", 10));
    for (int i = 0; i < 1000; i++)
        touch_in("short", 3);
}

/* The first call has 5000 faults. Each tenth of the others has as many as the first number says. */
static void sampled_unevenly(void)
{
    MUST(cw_region_sample("short", 10));
    for (int i = 0; i < 5000; i++)
        touch_in("short", i == 0 ? 5000 : i % 10 ? 1 : first_number);
}

/* The call that the first number names lacks its stop, and so does each that many calls later. */
static void slipping(void)
{
    for (uint64_t i = 1; i <= 1000; i++) {
        MUST(cw_region_start("work"));
        touch_pages(2);
        if (i % first_number || (second_number && i > first_number))
            MUST(cw_region_stop("work"));
        touch_pages(5);
    }
}

static void declared(void)
{
    for (int i = 0; i < 2; i++) {
        cw_region_start("kernel");
        spin_ms(1);
        MUST(cw_region_declare("kernel", 1000, 8000));
        cw_region_stop("kernel");
    }
    touch_in("other", 1);
}

/* One call on the two CPUs that the numbers name. */
static void roaming(void)
{
    move_to(first_number);
    MUST(cw_region_start("work"));
    touch_pages(5000);
    move_to(second_number);
    touch_pages(700);
    MUST(cw_region_stop("work"));
}

static void empty(void)
{
    for (uint64_t i = 0; i < first_number; i++) {
        CW_REGION_START("empty");
        CW_REGION_STOP("empty");
    }
}

static void switching(void)
{
    cw_region_start("across");
    for (int group = 0; group < 3; group++) {
        touch_pages(1000 << group);
        EXPECT(cw_marker_next_group(), (group + 1) % 2);
    }
    cw_region_stop("across");
    touch_in("after", 5);
}

static int touch_by_group(void *pages)
{
    touch_in("each", *(int *)pages * (cw_marker_group() + 1));
    return 0;
}

static void each_group(void)
{
    int pages = 100;
    MUST(cw_marker_each_group(touch_by_group, &pages));
    EXPECT(cw_marker_group(), 0);
}

/* By exit status, or by the signal in the second number. */
static void ending(void)
{
    touch_in("finished", 100);
    cw_region_start("unfinished");
    touch_pages(50);
    if (second_number) {
        signal((int)second_number, SIG_DFL);
        raise((int)second_number);
    }
    exit((int)first_number);
}

static void exit_now(int signal_number)
{
    (void)signal_number;
    exit(43); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do it all the same */
}

/* Nearly all of the time passes in the library, so that is where the signal arrives. */
static void interrupted(void)
{
    touch_in("finished", 100);
    int (*start)(const char *) = first_number ? cw_region_start_process : cw_region_start;
    MUST(start("busy"));
    MUST(cw_region_stop("busy"));
    signal(SIGALRM, exit_now);
    ualarm(2000, 0);
    for (;;) {
        start("busy");
        cw_region_stop("busy");
    }
}

/* Prints how many regions there was room for. */
static void filling(void)
{
    touch_in("work", 10);
    int count = 0, status;
    do {
        char name[32];
        snprintf(name, sizeof name, "r%d", ++count);
        status = cw_region_register(name);
    } while (status == 0);
    EXPECT(status, -ENOSPC);
    printf("%d: %s\n", count, cw_last_error());
    EXPECT(cw_region_start("one more"), -ENOSPC);
    touch_in("work", 20);
}

static void forking(void)
{
    cw_region_start("parent");
    pid_t child = fork();
    warm_up();
    if (!child) {
        touch_in("warm", 1);
        touch_in("work", 200);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    cw_region_stop("parent");
    touch_in("work", 30);
    execl("/proc/self/exe", "serial", "plain", "4000", (char *)NULL);
    give_up("exec");
}

static void closing_descriptors(void)
{
    touch_in("before", 10);
    closefrom(3);
    touch_in("after", 10);
}

/* Takes every number that it can get for one file, and must find that unread afterwards. */
static void reusing_descriptors(void)
{
    touch_in("before", 10);
    closefrom(3);
    int first = open("/proc/self/exe", O_RDONLY), last = first;
    while (last < 2000 && dup(first) > 0)
        last++;
    touch_in("after", 10);
    if (fork() == 0) {
        for (int descriptor = first; descriptor <= last; descriptor++)
            EXPECT(fcntl(descriptor, F_GETFD), 0);
        _exit(0);
    }
    int status;
    wait(&status);
    EXPECT(status, 0);
    MUST(cw_marker_close(NULL));
    for (int descriptor = first; descriptor <= last; descriptor++)
        EXPECT(lseek(descriptor, 0, SEEK_CUR), 0);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"plain", plain},
        {"nested", nested},
        {"overlap", overlapping},
        {"recursive", recursive},
        {"named", named},
        {"many", many},
        {"misused", misused},
        {"reset", reset},
        {"sampled", sampled},
        {"declared", declared},
        {"empty", empty},
        {"switch", switching},
        {"each", each_group},
        {"end", ending},
        {"interrupted", interrupted},
        {"fill", filling},
        {"fork", forking},
        {"closefrom", closing_descriptors},
        {"roam", roaming},
        {"reuse", reusing_descriptors},
        {"uneven", sampled_unevenly},
        {"slip", slipping},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
