/*
 * The order in which a process's threads take CPUs, and the environment variables that carry it to
 * the placer and the follower. Both hand out CPUs with these functions.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/idset.h"

#define VARIABLE_CPUS "COREWISE_PIN_CPUS"
#define VARIABLE_SKIP "COREWISE_PIN_SKIP"
#define VARIABLE_QUIET "COREWISE_PIN_QUIET"
/* "thread" for --per-thread and "process" for --per-process. */
#define VARIABLE_PER "COREWISE_PIN_PER"

/* As many as a kernel can have. A mask of them fits on any thread's stack. */
enum { MOST_CPUS = 8192 };

/* In place of a CPU number: a thread may run on the whole list; it has some other mask. */
enum { WHOLE_LIST = -1, OTHER_MASK = -2 };

struct order {
    struct cpu_list list;
    struct idset set;
    uint64_t skip_mask;
    bool quiet;
    bool per_thread, per_process; /* as in struct placement */
};

/* Which CPUs of the list one process has handed out so far. */
struct order_cursor {
    uint64_t created;
    size_t last_entry;
    uintptr_t *holders; /* for each entry of the list, the id of the thread that has it, or 0 */
};

/* Reads the variables. False if they are not there or not sound. */
bool order_from_environment(struct arena *arena, struct order *order);

/* Forgets all threads, as after a fork. */
void order_restart(const struct order *order, struct order_cursor *cursor);
/* Counts a new thread, and tells whether the skip mask names it. */
bool order_skips_next(const struct order *order, struct order_cursor *cursor);
/* The next free CPU. When there is none the order wraps round, and says so once on stderr. */
int order_take(const struct order *order, struct order_cursor *cursor, uintptr_t holder);
/* Notes a CPU that OpenMP gave to a thread other than the main one. */
void order_hold(const struct order *order, struct order_cursor *cursor, int cpu);
void order_give_back(const struct order *order, struct order_cursor *cursor, uintptr_t holder);

/* These allocate nothing, so they may be called between vfork() and exec. Task 0 is the caller. */

/* A task's only CPU, WHOLE_LIST or OTHER_MASK. */
int order_position(const struct order *order, int task);
/* Moves a task to a CPU or to WHOLE_LIST. A CPU that has gone offline leaves the whole list. */
void order_move(const struct order *order, int task, int cpu);
