/* A table of a document: labelled rows of words and numbers. */
#pragma once

#include "results/evaluate.h"

enum cell_style {
    CELL_PLAIN,
    CELL_DOUBTFUL, /* a status other than "measured", or a failure */
    CELL_STRONG,
};

/* Zeroed is blank. */
struct grid_cell {
    const char *text;   /* grid_finish() makes it from the value, unless it is set */
    struct value value; /* need not exist */
    enum cell_style style;
    unsigned padding; /* blanks after a number, which line it up with the decimal points */
    double share;     /* in per cent; a page draws it as a bar behind the text */
};

/* A page draws a row's bars beside it, to show at a glance whether they are even. */
struct grid_bar {
    const char *name;
    struct value value;
};

struct grid_row {
    const char *label;
    struct grid_cell *cells;
    unsigned depth; /* in a tree */
    size_t chapter; /* the index of one that says more, or 0 */
    struct grid_bar *bars;
    size_t bar_count;
    double start, end; /* of an interval, in seconds */
    const char *aside; /* words after an interval's cells in text, or NULL */
};

struct grid_column {
    const char *title;
    bool is_text;      /* it is aligned left */
    bool starts_block; /* a text that is too narrow for the grid breaks it here first */
    bool may_go_below; /* such a text puts it under each row instead; only the last column */
    int decimals;      /* -1 leaves them to grid_finish() */
};

struct grid {
    const char *corner; /* the title over the labels */
    struct grid_column *columns;
    size_t column_count;
    struct grid_row *rows;
    size_t row_count;
    const char *fold_title; /* makes it a detail, which a page folds away; or NULL */
    bool has_like_columns;  /* a row's numbers are of one kind, so all columns get the same decimals
                             */
    bool is_timeline;       /* the rows are intervals, and a page draws a curve for each column */
    bool is_continued;      /* its titles stand above, from an earlier document */
};

static inline struct grid_cell value_cell(const struct value *value)
{
    /* Its sentences may lie in scratch memory; footnotes tell them. */
    struct grid_cell cell = {.value = *value};
    cell.value.note = cell.value.remedy = NULL;
    return cell;
}

static inline struct grid_cell number_cell(double number)
{
    return (struct grid_cell){.value = {CW_STATUS_MEASURED, .number = number, .coverage = 1}};
}

/* Words the values, with one number of decimals a column, and drops blank rows and columns. */
int grid_finish(struct arena *arena, struct grid *grid);
