/*
 * LIKWID's own names for events, from the files in data/likwid. They are text that is searched
 * only for a name that the CPU's file and table lack. A line is one of:
 *
 *     FOR CPU,...                 what follows is for these vendors, or CPUs by LIKWID's short name
 *     NAME is EVENT [TERMS]       an event of the CPU's file or table, with these terms changed
 *     NAME on PMU TERMS [NOTE]    what no table has; the PMU is named as in data/tables
 *     NAME not REASON             a name that is refused, since no table confirms a code for it
 *
 * The first line of a name that applies decides. One whose EVENT this CPU lacks does not apply.
 */
#pragma once

#include "events/catalog.h"
#include "support/arena.h"

struct likwid_name {
    const char *name;
    const char *event, *pmus; /* one of them, or neither for the core PMU */
    const char *terms, *note; /* or NULL */
    const char *refusal;      /* if this is not NULL, the others are */
};

/* Lists this CPU's lines for a name like this; with NULL, all. */
int likwid_names_find(struct catalog *catalog, struct arena *arena, const char *name,
                      struct likwid_name **lines, size_t *count);
