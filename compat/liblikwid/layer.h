/*
 * What the files of liblikwid share. Counting goes through libcorewise.so, so that a process has
 * only one set of regions. Code that keeps no state, such as planning, is linked in from the static
 * library as a hidden copy.
 */
#pragma once

#include <corewise/results.h>

#include "events/catalog.h"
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
/* Says why lines of a group's table cannot be counted, and what qualifies those that can. */
void announce_group(const struct group *group, const struct cw_table *table);

/* The causes that have been printed, so that each is printed once. Zeroed is empty. */
struct told_causes {
    struct arena arena;
    const char **causes;
    size_t count;
};

/* Notes the cause. False for NULL, and for one that was noted before. */
bool is_new_cause(struct told_causes *told, const char *cause);

/* This machine as at topology_init(), which it calls if need be. Needs the lock. */
int layer_machine(const struct cw_machine **machine);
/* A CPU of that machine. Fails with the reason why it has none of that number. */
int layer_cpu(int cpu, const struct machine_cpu **place);
/* A new catalog for that machine, for catalog_free(). */
int layer_catalog(struct catalog **catalog);
