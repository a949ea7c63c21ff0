/* The grids that sheets become, and the pieces that other grids of events and metrics share. */
#pragma once

#include "document/document.h"
#include "document/share_tree.h"

/* "Group MEM", "Region solve, group MEM". */
const char *section_words(struct document *document, const char *region, const char *group);
/* Starts the chapter of that name; a region's is a minor one. */
void section_chapter_add(struct document *document, const char *region, const char *group);
/* "12.5%", after the value's mark. */
struct grid_cell percent_cell(struct document *document, const struct value *quality,
                              double percent);
/* How a number came about; blank if it was measured, or there is none. */
struct grid_cell quality_cell(struct document *document, const struct value *value);

/* Grids of events, of metrics and of the metrics that form a tree, with the same columns. */
struct line_grids {
    struct grid *of_kind[LINE_METRIC + 1];
    struct share_tree *tree;
};

/* The first column is the total. After the last row comes share_tree_finish(). */
struct line_grids line_grids_add(struct document *document, const char *const *titles,
                                 size_t count);
struct grid_row *line_grids_add_row(struct document *document, const struct line_grids *grids,
                                    const struct sheet_line *line);
/* Adds the value, if it exists, to the row's bars. The name must outlive the document. */
void row_add_bar(struct document *document, struct grid_row *row, const char *name,
                 const struct value *value);

/* A line has no row if a metric repeats it, or if it has no number, which a footnote explains. */
bool line_is_shown(const struct sheet *sheet, const struct sheet_line *line);
/* The names of the sheet's columns, such as "thread0@cpu4", in the document's memory. */
const char **scope_titles(struct document *document, const struct sheet *sheet);
/* Each line's total, its spread and its value in each scope; and the footnotes. */
void describe_sheet(struct document *document, const struct sheet *sheet);

/* An empty grid with a column for each metric of the sheet, or for each event if it has none. */
struct timeline_grid {
    struct grid *grid;
    const char **names; /* of the columns' lines */
};

const char *timeline_title(struct document *document, const char *group);
struct timeline_grid timeline_grid_add(struct document *document, const struct sheet *sheet);
void timeline_grid_add_row(struct document *document, const struct timeline_grid *timeline,
                           const struct sheet *sheet, double end_time, double seconds);
