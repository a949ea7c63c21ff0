/*
 * Arranges the values of a group or region as LIKWID's tables do: a column for each CPU. A shared
 * unit has no column of its own, and is shown in that of the first CPU that it serves.
 */
#pragma once

#include "analysis/ranks.h"
#include "results/evaluate.h"

struct cpu_column {
    const struct run *run;
    int cpu;
    double seconds;
    uint64_t calls;
};

struct value_line {
    const char *name;
    const char *counter; /* of an event */
    struct value *cells; /* by column; a shared unit's exists only in the first that it serves */
};

struct value_lines {
    struct value_line *items;
    size_t count;
};

struct cpu_columns {
    struct cpu_column *columns;
    size_t column_count;
    struct value_lines events, metrics;
};

/* The lines that a group has, without cells. */
struct cpu_columns columns_of_group(struct arena *arena, const struct group *group);
struct cpu_columns columns_of_topic(struct arena *arena, const struct topic *topic);
