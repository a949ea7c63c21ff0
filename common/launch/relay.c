#include "launch/relay.h"

#include <stdbool.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "support/error.h"

int relay_open(struct relay *relay)
{
    sigset_t taken;
    sigfillset(&taken);
    /* These are about our own use of the terminal. */
    sigdelset(&taken, SIGTTIN);
    sigdelset(&taken, SIGTTOU);
    *relay = (struct relay){.descriptor = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (relay->descriptor < 0)
        return error_from_errno("cannot watch for signals");
    pthread_sigmask(SIG_BLOCK, &taken, &relay->own_mask);
    /* With SIGCHLD ignored, the kernel would throw the exit status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &relay->own_child_action);
    return 0;
}

/* A terminal signals the whole process group, but tells only the session's leader of a hang-up. */
static bool went_to_group(const struct signalfd_siginfo *info)
{
    if (info->ssi_code != SI_KERNEL)
        return false;
    switch (info->ssi_signo) {
    case SIGINT:
    case SIGQUIT:
    case SIGTSTP:
    case SIGWINCH:
        return true;
    case SIGHUP:
    case SIGCONT:
        return getsid(0) != getpid();
    default:
        return false;
    }
}

/* The shell waits for us, not for the program, to stop. */
static void suspend_self(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

static bool asks_to_end(int number)
{
    struct sigaction action;
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

static void pass_on(const struct signalfd_siginfo *info, pid_t program)
{
    int number = (int)info->ssi_signo;
    if ((pid_t)info->ssi_pid == program || (went_to_group(info) && getpgid(program) == getpgrp()))
        return;
    if (info->ssi_code == SI_QUEUE)
        sigqueue(program, number, (union sigval){.sival_int = info->ssi_int});
    else
        kill(program, number);
}

void relay_pass_on(struct relay *relay, pid_t program)
{
    struct signalfd_siginfo info;
    while (read(relay->descriptor, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        /* Our own writes raise SIGPIPE and SIGXFSZ in our own name. */
        if (number == SIGCHLD || (pid_t)info.ssi_pid == getpid())
            continue;
        if (asks_to_end(number))
            relay->last_request_to_end = number;
        if (program)
            pass_on(&info, program);
        if (number == SIGTSTP)
            suspend_self();
    }
}

void relay_restore(const struct relay *relay)
{
    sigaction(SIGCHLD, &relay->own_child_action, NULL);
    pthread_sigmask(SIG_SETMASK, &relay->own_mask, NULL);
}

void relay_close(struct relay *relay)
{
    relay_pass_on(relay, 0);
    close(relay->descriptor);
    relay_restore(relay);
}
