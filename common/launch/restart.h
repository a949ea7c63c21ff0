/*
 * Hides the signals that only a traced program gets.
 *
 * The kernel throws a signal away if the program ignores it, as most do SIGCHLD. Under ptrace it
 * wakes the thread instead, to show the signal to the tracer. Most system calls then resume by
 * themselves, but epoll_wait() and some others fail with EINTR, and write() stops halfway. The
 * tracer has the kernel start those again. It stops the thread as the call begins, to put what is
 * left of the timeout or the data into its arguments, and as the call ends, to put the program's
 * own arguments back.
 *
 * This is for x86-64 only. On arm64 the result has overwritten the first argument by then.
 */
#pragma once

#include "launch/tasks.h"

/* Whether the thread would send some data twice if it lost its tracer now. */
static inline bool restart_is_midway(const struct restart *restart)
{
    return restart->phase != RESTART_NONE && restart->result > 0;
}

/* For a thread that has stopped to take a signal. 0 is a stop that only ptrace makes. */
void restart_on_signal(struct task *task, int signal_number);
/* For a thread that has stopped at the start or the end of a system call. */
void restart_on_call(struct task *task);
