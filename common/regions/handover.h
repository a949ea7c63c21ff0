/*
 * How a process under `measure -m` gets the ledger and the shared units. It asks for their
 * descriptors on a socket that has no file, so launchers in between may close what they like.
 */
#pragma once

#include <stddef.h>

#include "support/arena.h"

/* Holds the socket's name. */
#define HANDOVER_VARIABLE "COREWISE_MARKER_SOCKET"

/* Returns a listening descriptor that never blocks. */
int handover_listen(struct arena *arena, const char **name);
/*
 * Gives the descriptors to each waiting process of our own user, and nothing to any other.
 * A -errno in the list arrives as such.
 */
void handover_serve(int listener, const int *descriptors, size_t count);

/* Returns a connection, from which the descriptors come in order. */
int handover_connect(const char *name);
int handover_receive(int connection);
