/*
 * What a monitoring system is told: the current value of each event and metric in each scope, in
 * base units. Events add up over the intervals, and all else is that of the latest interval.
 * prometheus.c and line_protocol.c only write a board down.
 */
#pragma once

#include <stdio.h>

#include "results/sheet.h"
#include "support/status.h"

enum board_type { BOARD_COUNTER, BOARD_LEVEL, BOARD_METRIC };

struct board_line {
    size_t group;
    enum board_type type;
    const char *name; /* with its unit only if that is unknown, or tells it from another line */
    const char *unit; /* for a series' name: "", "_bytes", "_bytes_per_second" */
    double factor;
    bool is_hidden, is_of_total_only;
};

struct board_cell {
    enum cw_status status; /* CW_STATUS_NONE leaves it out */
    uint64_t count;        /* of a counter, which keeps it while it has no number */
    double number, coverage;
    const char *cause; /* why it is missing or partial, or NULL */
};

/* Whether a cell of this status has a cause, and so a series corewise_gap. */
static inline bool board_is_gap(enum cw_status status)
{
    return status_is_missing(status) || status == CW_STATUS_PARTIAL;
}

struct board_scope {
    enum scope_kind kind; /* SCOPE_WHOLE for the total */
    char *name, *cgroup, *job;
    double seen;               /* when it last had a row, on the board's clock */
    double *covered;           /* for each group: up to when its counters go */
    struct board_cell cells[]; /* one for each line */
};

struct board {
    const struct run *run;
    const char *region;
    int run_number; /* -1 unless a result has several */
    struct arena arena;
    struct board_line *lines; /* for each group its events, then its metrics */
    size_t line_count;
    struct board_scope **scopes; /* the total first */
    size_t scope_count;
    const char **causes;
    size_t cause_count;
    size_t group;      /* of the latest section */
    double seconds;    /* the board's clock: the length of all sections so far */
    double wall_clock; /* at the end of the latest, or 0 */
};

/* Close it even after a failure. Closing is harmless on a zeroed board. */
int board_open(struct board *board, const struct run *run);
/* The same for one of a result's runs, and one of its regions or NULL. */
int board_open_in(struct board *board, const struct cw_result *result, size_t run,
                  const char *region);
void board_close(struct board *board);

int board_take(struct board *board, const struct section *section);
/* Takes the numbers away until their groups' next sections, so that none passes for current. */
void board_pause(struct board *board);

struct board_label {
    const char *name, *value; /* without a value it is left out */
};

enum { BOARD_LABEL_COUNT = 9 };

/* What tells a cell from all others of its type and unit. It points into itself. */
struct board_labels {
    struct board_label items[BOARD_LABEL_COUNT];
    char rank[12], run[12];
};

void board_label(const struct board *board, const struct board_scope *scope,
                 const struct board_line *line, struct board_labels *labels);
/* Writes a cell's number. A counter of plain events keeps all its digits. */
void board_write_number(FILE *stream, const struct board_line *line, const struct board_cell *cell);
