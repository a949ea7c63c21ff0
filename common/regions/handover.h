/*
 * How a process under `measure -m` gets the ledger and the shared units. It asks for their
 * descriptors on a socket, so launchers in between may close what they like.
 *
 * The socket has two addresses: an abstract one, which a process with its own /tmp can reach, and a
 * file, for one in another network namespace. Its name is in the environment, and follows from the
 * process of `measure`, so that one whose environment was cleared finds it among its ancestors.
 */
#pragma once

#include <stdbool.h>

#include "support/arena.h"

#define HANDOVER_VARIABLE "COREWISE_MARKER_SOCKET"

enum { HANDOVER_NAME_SIZE = 48 };

struct handover {
    char name[HANDOVER_NAME_SIZE];
    int listeners[2]; /* at the two addresses; the file's may be -1 */
    int readable;     /* has input when a process waits at either */
    bool turned_away; /* a descendant asked that runs as another user */
};

/* Close it even after a failure. */
int handover_open(struct handover *handover);
void handover_close(struct handover *handover);
/* Gives the descriptors to each waiting process of our own user. A -errno arrives as such. */
void handover_serve(struct handover *handover, const int *descriptors, size_t count);

/* Fills in the name of the `measure -m` that may run this process; false if none does. */
bool handover_find(char name[HANDOVER_NAME_SIZE]);
/* Returns a connection, from which the descriptors come in order. */
int handover_connect(const char *name);
int handover_receive(int connection);
