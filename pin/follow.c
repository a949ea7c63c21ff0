/*
 * pin-follow PATH ARGV0 [ARGUMENT...] starts a follower and then execs the static program, whose
 * threads that follower places. The program keeps this process id.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <corewise/base.h>

#include "cli/message.h"
#include "launch/follower.h"
#include "launch/start.h"
#include "placement/once.h"

static void start_follower(pid_t program, const struct order *order, bool is_hidden)
{
    if (follower_start(program, order, -1, is_hidden) < 0)
        say_error("%s", cw_last_error());
}

/*
 * Forks twice, so that the follower is no child of the program, which might wait for all of its
 * own.
 */
static void start_orphaned_follower(pid_t program, const struct order *order)
{
    sigset_t child_signal, before;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &before);
    pid_t middle = fork();
    if (middle == 0) {
        start_follower(program, order, false);
        _exit(EXIT_SUCCESS);
    }
    if (middle < 0)
        say_error("cannot start a process to place the program's threads");
    else
        waitpid(middle, NULL, 0);
    sigtimedwait(&child_signal, NULL, &(struct timespec){0});
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* The first process of a PID namespace does, as in a container, and so does a subreaper. */
static bool adopts_orphans(void)
{
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    return getpid() == 1 || is_subreaper;
}

static void have_followed(const struct order *order)
{
    once_join();
    follower_admit(getpid());
    if (adopts_orphans())
        start_follower(getpid(), order, true);
    else
        start_orphaned_follower(getpid(), order);
    prctl(PR_SET_PTRACER, 0);
}

int main(int argc, char **argv)
{
    voice = (struct voice){.tool = "pin", .failure_status = EXIT_OWN_FAILURE};
    if (argc < 2)
        die("this is a part of pin; run pin itself");
    struct order order;
    if (order_from_environment(&lasting, &order))
        have_followed(&order);
    /* Not execve(), which the placer would send here again. */
    syscall(SYS_execve, argv[1], argv + 2, environ);
    int status = start_explain(argv[1], errno);
    say_error("%s", cw_last_error());
    return status;
}
