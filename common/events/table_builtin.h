/*
 * The tables that are compiled in: names and codes, without descriptions or metrics. Each event is
 * a line of text, and only the lines that are asked for are parsed.
 */
#pragma once

#include <stdio.h>

#include "data/builtin.h"
#include "events/table.h"
#include "machine/machine.h"

/* That of this name, such as "x86/amdzen5", or with NULL that of the CPU. NULL if there is none. */
const struct builtin_table *builtin_table_for(const struct cpu_identity *identity,
                                              const char *name);

/* Adds the events that have a name like this; with NULL, all. */
int builtin_table_find(struct arena *arena, const struct builtin_table *builtin, const char *name,
                       struct table *found);

/* Writes an event as such a line. */
void builtin_table_write(FILE *stream, const struct table_event *event);
