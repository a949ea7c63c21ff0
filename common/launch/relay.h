/* Passes the signals that come for a wrapper on to its program. */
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
/* Passes on all that has come, but for what the program got anyway. 0 is no program. */
void relay_pass_on(struct relay *relay, pid_t program);
/* Puts back the mask and dispositions from before relay_open(). Safe after fork(). */
void relay_restore(const struct relay *relay);
/* Drops what is pending, and restores. */
void relay_close(struct relay *relay);
