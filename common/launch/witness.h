/*
 * Nothing in a signal says whether it was sent to one process or to its whole group. The witness is
 * an idle child in our process group: what it gets as well was not meant for us alone. It is a
 * program of its own, so that `pkill measure` and `pidof measure` pass it by.
 */
#pragma once

#include <sys/types.h>

#include "support/arena.h"

/* The witness sends the number of each signal, and this as its answer to a question. */
enum { WITNESS_ALL_TOLD = 0 };

struct witness {
    pid_t pid;  /* 0 if there is none */
    int socket; /* readable when it has something to tell; -1 if there is none */
};

/* Where it cannot start, there is none, and the other calls do nothing. */
struct witness witness_start(struct arena *arena);
/* After this, witness_next() gives every signal that it has got so far, and then 0. */
void witness_ask(const struct witness *witness);
int witness_next(struct witness *witness);
void witness_dismiss(struct witness *witness);
