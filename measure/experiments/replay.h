/*
 * Gives each of several runs what comes from one pipe or stream socket, which can be read only
 * once.
 *
 * Each run reads from a new pipe, which a thread of ours fills: first with the record of what
 * earlier runs took, then from the source, which extends the record. Nothing is read before a run
 * starts, so a source that never ends does no harm.
 *
 * What the program does not read belongs to whoever reads the source next, such as a shell's
 * `while read` loop. So at first we only look at the source, and take from it just what the program
 * has read. That goes page by page and is slow, so after 64 KiB we read ahead, as stdio does.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct replay {
    int descriptor; /* that the program reads */
    int source;     /* what it stood for at first */
    bool is_socket;
    int scratch[2]; /* a pipe, through which we look at a source that is a pipe */

    int record;     /* a file without a name, or -1 until there is something to keep */
    off_t taken;    /* bytes of the source so far */
    off_t most;     /* that the record may hold */
    bool has_ended; /* the source */
    int error;      /* the errno with which the record became incomplete, or 0 */
    uint64_t
        delay_ns; /* how long the source has kept us waiting for what a run took, or for its end */

    /* During a run: */
    pthread_t thread;
    int feed; /* the writing end of the program's pipe */
    int stop; /* an eventfd that ends the thread */
};

int replay_open(struct replay *replay, int descriptor, bool is_socket);
/* Puts a new pipe in the descriptor's place. Fails if earlier input could not be kept. */
int replay_start(struct replay *replay);
/* Gives the descriptor its source back. */
void replay_stop(struct replay *replay);
