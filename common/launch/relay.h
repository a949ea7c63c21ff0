/*
 * Forwards the signals that pin or measure receive to the program that they started, unless the
 * program got them too.
 *
 * The program shares our process group, so it has its own copy of a signal to that group, and so
 * has the witness. Others signal one process after the other: timeout(1) first us and then the
 * group, a batch system each process of the job. So a signal is held for a moment, and forwarded
 * only if the witness has not seen it by then.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/signalfd.h>
#include <sys/types.h>

#include "launch/witness.h"

enum { MOST_HELD_SIGNALS = 64 };

struct held_signal {
    struct signalfd_siginfo info;
    uint64_t due_ns;
};

/* Signals of one number that the witness got, and that none of ours has matched yet. */
struct sightings {
    unsigned count;
    uint64_t expiry_ns;
};

struct relay {
    int descriptor; /* readable when a signal has come, SIGCHLD too */
    int last_request_to_end;
    bool caller_interrupted; /* a SIGINT came that whoever waits for us must know of */
    struct witness witness;
    struct held_signal held[MOST_HELD_SIGNALS]; /* the oldest first */
    size_t held_count;
    struct sightings sightings[NSIG];
    sigset_t own_mask;
    struct sigaction own_child_action;
};

/* Blocks signals in the calling thread, to be read instead. */
int relay_open(struct relay *relay);
/* To be called once the program's process exists, so that the witness sees nothing that it missed.
 */
void relay_start_witness(struct relay *relay, struct arena *arena);
/*
 * Sleeps until relay_pass_on() has work, until a time on the monotonic clock (0: none), or until
 * there is input on a descriptor (-1: none). Gives 1 for input, else 0, or -errno.
 */
int relay_sleep(const struct relay *relay, uint64_t deadline_ns, int descriptor);
/* Takes in the pending signals and forwards those that are due. A `program` of 0 drops them all. */
void relay_pass_on(struct relay *relay, pid_t program);
/* Puts back the mask and dispositions from before relay_open(). Safe after fork(). */
void relay_restore(const struct relay *relay);
/* Drops what is pending, and restores. */
void relay_close(struct relay *relay);
