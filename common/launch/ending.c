#include "launch/ending.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

static volatile sig_atomic_t was_interrupted, last_request;

void ending_note_request(int signal)
{
    last_request = signal;
}

int ending_request(void)
{
    return last_request;
}

void ending_note_interrupt(void)
{
    was_interrupted = true;
}

int ending_pass_on(int status)
{
    if (!was_interrupted || status != 128 + SIGINT)
        return status;
    fflush(NULL);
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    signal(SIGINT, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
    raise(SIGINT);
    /* The first process of a PID namespace cannot die of its own signal. */
    return status;
}
