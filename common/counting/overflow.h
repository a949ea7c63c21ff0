/*
 * Calls a thread back each time that one of its events has counted a period. The counter itself
 * interrupts, and the kernel sends OVERFLOW_SIGNAL to the thread. Its counters pause for the call.
 */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "counting/counter_set.h"

/* The one that tools expect, from PAPI. It is taken at the first overflow request, for good. */
#define OVERFLOW_SIGNAL (SIGRTMIN + 2)

struct overflow_period {
    const char *line; /* the table's name of an event, or of a quantity that is just one event */
    uint64_t length;
    int tag; /* for the handler */
};

struct overflow_request {
    const struct overflow_period *periods;
    size_t period_count;
    /* Runs in the signal handler, whose ucontext_t it gets. It may read, stop or close the set. */
    void (*handler)(void *data, int tag, void *address, void *context);
    void *data;
};

/* Zeroed has none. It must not move once it is connected. */
struct overflows {
    struct overflow_request request;
    uint64_t *lengths; /* for each event, as struct target takes them */
    int *tags;
    struct counter_set *set; /* once it is connected */
    pid_t thread;
};

/* -EDOM for a line that no counter can interrupt for, and -EEXIST for two periods of one event. */
int overflows_plan(struct overflows *overflows, struct arena *arena, const struct plan *plan,
                   const struct overflow_request *request);
/* For a set that was opened on the calling thread with the planned lengths. */
int overflows_connect(struct overflows *overflows, struct counter_set *set);
/* Must follow each start of the set. */
void overflows_allow(const struct overflows *overflows);
void overflows_disconnect(struct overflows *overflows);

/* Gives whether it was blocked before. */
static inline bool overflow_signal_mask(int how)
{
    sigset_t one, before;
    sigemptyset(&one);
    sigaddset(&one, OVERFLOW_SIGNAL);
    pthread_sigmask(how, &one, &before);
    return sigismember(&before, OVERFLOW_SIGNAL);
}

/* Keeps a set's handler out while the set is in use. Gives what overflows_release() takes. */
static inline bool overflows_hold(bool has_handler)
{
    return has_handler && !overflow_signal_mask(SIG_BLOCK);
}

static inline void overflows_release(bool is_held)
{
    if (is_held)
        overflow_signal_mask(SIG_UNBLOCK);
}
