/* Which table is a CPU's, as a tree's mapfile.csv has it. */
#pragma once

#include "machine/machine.h"

/* The CPU as a map file names it, such as GenuineIntel-6-8F-8; empty if it has no identity. */
struct cpu_id {
    char text[64];
};

struct cpu_id cpu_id_of(const struct cpu_identity *identity);
/* "x86" or "arm64". */
const char *table_architecture(const struct cpu_identity *identity);

/* Whether the first column of a map file means this CPU: 1, 0 or a failure. */
int cpu_id_matches(const struct cpu_identity *identity, const char *pattern);

/* The folder in a map file's first line for this CPU, or NULL. */
int table_map_find(struct arena *arena, const char *path, const struct cpu_identity *identity,
                   const char **folder);
