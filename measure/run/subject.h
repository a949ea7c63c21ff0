/* What a run lasts as long as: a program that we start, a running process, or a stretch of time. */
#pragma once

#include <signal.h>

#include "run/request.h"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct subject {
    const struct run_request *request;
    struct launch *launch; /* of a program */
    int inputs;            /* epoll set of the descriptors that end a wait, or -1 */
    /* Without a program: */
    int signals, process; /* signalfd and pidfd, or -1 */
    sigset_t old_mask;
    uint64_t end_ns;
};

/* Forks and holds a program. Free the subject even after a failure. */
int subject_prepare(struct subject *subject, const struct run_request *request,
                    const char *const *variables, const char *const *preload);
pid_t subject_pid(const struct subject *subject);
/* Input on the descriptor will end a wait. */
int subject_watch(struct subject *subject, int descriptor);
/* A duration runs from `start_ns`, so that it ends together with an interval of a timeline. */
int subject_start(struct subject *subject, uint64_t start_ns, struct launch_outcome *outcome);
/* As launch_wait(). Without a program, LAUNCH_SIGNALLED is a SIGUSR1 during a timeline. */
int subject_wait(struct subject *subject, uint64_t deadline_ns, struct launch_outcome *outcome);
void subject_free(struct subject *subject);
