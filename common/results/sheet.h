/* A section worked out for viewing: a line for each event and metric, a column for each scope. */
#pragma once

#include "results/evaluate.h"

enum line_kind { LINE_EVENT, LINE_METRIC };

enum statistic { STAT_TOTAL, STAT_MIN, STAT_MAX, STAT_MEAN, STAT_COUNT };

/* What a metric is to an analysis, whatever its name. */
enum line_role {
    ROLE_NONE,
    ROLE_RUNTIME,
    ROLE_CPUS_USED,
    ROLE_MEMORY_BANDWIDTH,
    ROLE_DECLARED_BANDWIDTH
};

enum { QUARTERS = 4 };

/* How a line's numbers lie over the ranks of a job. Each is exactly that of one rank or unit. */
struct spread {
    size_t count;                         /* of numbers; the rest is set if there are any */
    struct value quartiles[QUARTERS + 1]; /* from the lowest to the highest */
    const char *highest_at;
};

struct sheet_line {
    enum line_kind kind;
    enum line_role role;
    bool is_restated; /* one of the kernel's own events, which a metric shows as well */
    bool is_helper;   /* an event that only serves metrics */
    const char *name;
    const char *unit;                    /* or NULL; a metric's name ends with it as well */
    const char *caveats;                 /* its own and those of all its inputs, or NULL */
    struct tree_place share;             /* a metric's place in a tree, if it has one */
    struct value *cells;                 /* one for each column; not all need exist */
    struct value statistics[STAT_COUNT]; /* only the total exists if no cell does */
    const struct spread *spread;         /* of sheet_in_bands(); else NULL */
};

struct sheet_column {
    const char *scope;
    enum scope_kind kind;
    int cpu;
    bool is_detail;
};

/* A marked region's sheet starts with the metric "Calls". */
struct sheet {
    struct sheet_column *columns;
    size_t column_count;
    struct sheet_line *lines;
    size_t line_count;
};

int sheet_of_section(struct arena *arena, const struct run *run, const struct section *section,
                     struct sheet *sheet);

/* A sheet of a group's lines, with "Calls" if asked, whose columns and cells are yet to be set. */
int sheet_new(struct arena *arena, const struct group *group, bool with_calls, size_t column_count,
              struct sheet *sheet);
/* Sets one column's cells, or with NO_INDEX the totals, of a sheet from sheet_new(). */
void sheet_set(struct sheet *sheet, size_t column, const struct group *group,
               const struct values *values, uint64_t calls);
/* Gathers the minimum, maximum and mean of cells that are not all at hand. Zeroed is empty. */
struct cell_tally {
    struct value lowest, highest, undefined, quality;
    double sum, count;
};

void cell_tally_add(struct cell_tally *tally, const struct value *cell);
void cell_tally_finish(const struct cell_tally *tally, struct sheet_line *line);
/* Sets a line's minimum, maximum and mean from its cells. */
void sheet_line_summarise(const struct sheet *sheet, struct sheet_line *line);
/* NULL if there is none of that name. */
const struct sheet_line *sheet_find_line(const struct sheet *sheet, const char *name);

/* A group file gives a metric's unit in brackets at the end of its name: "DP [MFLOP/s]". */
size_t name_length_without_unit(const char *name);

/* "total", "min", "max", "mean"; "event", "metric". */
const char *statistic_name(enum statistic statistic);
const char *line_kind_name(enum line_kind kind);
