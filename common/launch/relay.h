/* Forwards the signals that pin or measure receive to the program that they started. */
#pragma once

#include <signal.h>
#include <sys/types.h>

struct relay {
    int descriptor; /* readable when a signal has come, SIGCHLD too */
    int last_request_to_end;
    sigset_t own_mask;
    struct sigaction own_child_action;
};

/* Blocks signals in the calling thread, to be read instead. */
int relay_open(struct relay *relay);
/* Forwards pending signals, except those that the program got too. A `program` of 0 drops them. */
void relay_pass_on(struct relay *relay, pid_t program);
/* Puts back the mask and dispositions from before relay_open(). Safe after fork(). */
void relay_restore(const struct relay *relay);
/* Drops what is pending, and restores. */
void relay_close(struct relay *relay);
