/* Finds the CPU file for a CPU and reads it. docs/cpu-files.md has the format. */
#pragma once

#include "events/cpu_model.h"
#include "events/data_files.h"
#include "machine/machine.h"

/* The file that matches, and what its MATCH line adds. */
struct cpu_match {
    const struct data_file *file; /* NULL if none does */
    const char *title, *likwid, *pfm, *table;
};

int cpu_match_find(struct arena *arena, const struct data_files *files,
                   const struct cpu_identity *identity, struct cpu_match *match);

/* Reads the generic file, and then `file`, which may be NULL, with all that it extends. */
int cpu_model_read(struct arena *arena, const struct data_files *files,
                   const struct data_file *file, struct cpu_model *model);
