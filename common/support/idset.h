/*
 * Sets and ordered lists of OS numbers (CPUs, NUMA nodes), of any size. They do not use hwloc's
 * bitmaps, so that `pin -c 0` need not load it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/arena.h"

/* Ids are below this. The kernel's own limit is 8192 CPUs. */
enum { ID_LIMIT = 65536 };

/* Zeroed is empty. The words are laid out as the kernel's CPU and node masks. */
struct idset {
    unsigned long *words;
    size_t word_count;
};

/* OS CPU numbers in the order that threads take them. A number may repeat. */
struct cpu_list {
    unsigned *cpus;
    size_t count;
};

int idset_add(struct arena *arena, struct idset *set, unsigned id);
int idset_add_list(struct arena *arena, struct idset *set, const struct cpu_list *list);
/* Adds the kernel's list form, such as "0-3,8". */
int idset_add_text(struct arena *arena, struct idset *set, const char *text);
/* Reads one item of that form, "8" or "0-3", and moves the cursor past it. */
bool idset_scan_range(const char **cursor, unsigned *first, unsigned *last);
/* Adds the affinity mask of a task; 0 is the calling thread. */
int idset_add_affinity(struct arena *arena, struct idset *set, int task);
/* Makes the set that task's mask. Sets errno and returns -1 on failure, and leaves no message. */
int idset_set_affinity(const struct idset *set, int task);

bool idset_has(const struct idset *set, unsigned id);
size_t idset_count(const struct idset *set);
bool idset_intersects(const struct idset *a, const struct idset *b);
/* The lowest member above `after`, or -1. Start from -1. */
int idset_next(const struct idset *set, int after);

#define IDSET_FOR_EACH(id, set)                                                                    \
    for (int(id) = idset_next(set, -1); (id) >= 0; (id) = idset_next(set, id))

/* As ranges, such as "0-3,8"; NULL when memory runs out. A list keeps its order. */
char *idset_text(struct arena *arena, const struct idset *set);
char *cpu_list_text(struct arena *arena, const struct cpu_list *list);
/* The same with steps, such as "0-3,8-62:2", which our expressions take and the kernel does not. */
char *idset_stepped_text(struct arena *arena, const struct idset *set);
/* The list in its order, with each CPU only where it first stands. */
int cpu_list_distinct(struct arena *arena, const struct cpu_list *list, struct cpu_list *distinct);
/* The members in ascending order. */
int idset_to_list(struct arena *arena, const struct idset *set, struct cpu_list *list);

/* Adds to a list that began empty and only ever grew this way. */
int cpu_list_append(struct arena *arena, struct cpu_list *list, unsigned cpu);
/* Where a CPU first stands in the list, or the list's count if it is not there. */
size_t cpu_list_position(const struct cpu_list *list, unsigned cpu);
/* Every number written out, as in "0,1,2"; NULL when memory runs out. */
char *cpu_list_join(struct arena *arena, const struct cpu_list *list, const char *separator);
