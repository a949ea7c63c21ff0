/* The metrics that are shares of one another, as a tree with the bottleneck marked and explained.
 */
#pragma once

#include "document/document.h"
#include "results/sheet.h"

struct share_tree {
    struct grid *grid;
    const char **paths; /* of the grid's rows */
    size_t path_count;
};

/* An empty grid, whose first column is the total. */
struct share_tree *share_tree_add(struct document *document, const char *const *titles,
                                  size_t count);
/* In any order. The line has a place in the tree, and must last until the tree is finished. */
struct grid_row *share_tree_add_row(struct document *document, struct share_tree *tree,
                                    const struct sheet_line *line);
/* Orders the rows and names the bottleneck, from the totals of all lines, with a row or not. */
void share_tree_finish(struct document *document, struct share_tree *tree,
                       const struct sheet_line *lines, size_t count);
