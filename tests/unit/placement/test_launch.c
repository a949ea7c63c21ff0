#include "unit.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/launch.h"
#include "support/clock.h"
#include "support/file.h"

static const struct placement nowhere;

static struct launch *prepare(const char *script, struct launch_request request)
{
    static char *argv[] = {"sh", "-c", NULL, NULL};
    struct launch *launch;
    argv[2] = (char *)script;
    request.argv = argv;
    request.placement = request.placement ? request.placement : &nowhere;
    assert_ok(launch_prepare(&request, &launch));
    return launch;
}

static struct launch_outcome run(struct launch *launch)
{
    struct launch_outcome outcome;
    assert_ok(launch_release(launch, &outcome));
    assert_int_equal(launch_wait(launch, 0, -1, &outcome), LAUNCH_ENDED);
    return outcome;
}

static size_t open_descriptors(void)
{
    struct arena arena = {0};
    const char **names;
    size_t count;
    assert_ok(file_list(&arena, "/proc/self/fd", &names, &count));
    arena_release(&arena);
    return count;
}

static void repeats_leave_nothing_behind(void **state)
{
    (void)state;
    struct cw_machine *machine;
    assert_ok(machine_load(NULL, 0, &machine));
    size_t before = open_descriptors();
    for (int i = 0; i < 40; i++) {
        const struct placement placement = {.audit = i % 2};
        struct launch *launch = prepare(
            "exit 43", (struct launch_request){.placement = &placement, .machine = machine});
        /* Every fifth is never released. */
        if (i % 5) {
            struct arena arena = {0};
            struct audit *audit;
            assert_int_equal(run(launch).status, 43);
            assert_ok(launch_audit(launch, &arena, &audit));
            assert_int_equal(audit ? audit->thread_count : 0, placement.audit);
            arena_release(&arena);
        }
        launch_free(launch);
    }
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGTERM));
    assert_int_equal(open_descriptors(), before);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    machine_free(machine);
}

static void the_program_gets_its_variables_and_limit(void **state)
{
    (void)state;
    struct launch *launch =
        prepare("test \"$WORDS $(ulimit -n)\" = 'a b 50'",
                (struct launch_request){.variables = (const char *[]){"WORDS=a b", NULL},
                                        .descriptor_limit = &(struct rlimit){50, 50}});
    assert_int_equal(run(launch).status, 0);
    launch_free(launch);
}

static void a_wait_ends_at_a_deadline_or_on_input(void **state)
{
    (void)state;
    int ends[2];
    struct launch_outcome outcome;
    require(pipe(ends) == 0);
    struct launch *launch = prepare("exec sleep 1000", (struct launch_request){0});
    assert_ok(launch_release(launch, &outcome));
    assert_int_equal(launch_wait(launch, clock_now_ns() + 1000000, ends[0], &outcome),
                     LAUNCH_DEADLINE);
    require(write(ends[1], "", 1) == 1);
    assert_int_equal(launch_wait(launch, 0, ends[0], &outcome), LAUNCH_READABLE);
    kill(launch_pid(launch), SIGKILL);
    assert_int_equal(launch_wait(launch, 0, -1, &outcome), LAUNCH_ENDED);
    assert_int_equal(outcome.status, 128 + SIGKILL);
    assert_int_equal(outcome.signal, SIGKILL);
    launch_free(launch);
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_leave_nothing_behind),
        cmocka_unit_test(the_program_gets_its_variables_and_limit),
        cmocka_unit_test(a_wait_ends_at_a_deadline_or_on_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
