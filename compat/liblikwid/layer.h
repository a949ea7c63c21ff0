/*
 * What the files of liblikwid share. Counting goes through libcorewise.so, so that a process has
 * only one set of regions. Code that keeps no state, such as planning, is linked in from the static
 * library as a hidden copy.
 */
#pragma once

#include <corewise/results.h>

#include "events/group.h"
#include "machine/machine.h"
#include "support/error.h"

/* Holds the one lock, which a thread may take again, to the end of the block. */
#define LOCK_LAYER() __attribute__((cleanup(layer_unlock), unused)) int held_lock = layer_lock()
int layer_lock(void);
void layer_unlock(const int *held);

/* For each call into libcorewise.so that can fail: takes its message over, and gives `status`. */
int from_library(int status);

/* LIKWID's clients have no way to fetch a message, so this library prints them. */
void warn_user(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints the message of a failure, and gives `status`. */
int reported(const char *action, int status);
/* Says why a table has lines that cannot be counted. */
void announce_gaps(const struct cw_table *table);
/* Says what qualifies the metrics that can be counted. */
void announce_caveats(const struct group *group);

/* This machine as at topology_init(), which it calls if need be. Needs the lock. */
int layer_machine(const struct cw_machine **machine);
