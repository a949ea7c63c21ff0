#include "document/share_tree.h"

#include <math.h>
#include <string.h>

#include "support/status.h"

struct share_tree *share_tree_add(struct document *document, const char *const *titles,
                                  size_t count)
{
    struct share_tree *tree = DOCUMENT_NEW(document, struct share_tree, 1);
    tree->grid = document_add_grid(document, "Share", titles, count);
    tree->grid->has_like_columns = true;
    return tree;
}

struct grid_row *share_tree_add_row(struct document *document, struct share_tree *tree,
                                    const struct sheet_line *line)
{
    *DOCUMENT_APPEND(document, tree->paths, tree->path_count) = line->share.path;
    struct grid_row *row = document_add_row(document, tree->grid, line->name);
    row->depth = (unsigned)document_check(document, share_depth(line->share.path));
    return row;
}

/* Whether a path lies one step below another, or is a root if the other is NULL. */
static bool is_part_of(const char *path, const char *whole)
{
    const char *slash = strrchr(path, '/');
    if (!slash || !whole)
        return !slash && !whole;
    size_t length = (size_t)(slash - path);
    return strncmp(path, whole, length) == 0 && !whole[length];
}

/* Where a part belongs among the first rows: after its whole and all below that. */
static size_t place_of(const struct share_tree *tree, const size_t *order, size_t count,
                       const char *path)
{
    const struct grid_row *rows = tree->grid->rows;
    size_t whole = 0;
    while (whole < count && !is_part_of(path, tree->paths[order[whole]]))
        whole++;
    size_t place = whole + (whole < count);
    while (place < count && rows[order[place]].depth > rows[order[whole]].depth)
        place++;
    return place;
}

static void order_rows(struct document *document, struct share_tree *tree)
{
    struct grid *grid = tree->grid;
    size_t *order = DOCUMENT_NEW(document, size_t, grid->row_count), count = 0;
    for (unsigned depth = 0; depth < DEEPEST_SHARE; depth++) {
        for (size_t i = 0; i < grid->row_count; i++) {
            if (grid->rows[i].depth != depth)
                continue;
            size_t place = place_of(tree, order, count, tree->paths[i]);
            memmove(order + place + 1, order + place, (count++ - place) * sizeof *order);
            order[place] = i;
        }
    }
    const struct grid_row *rows =
        document_need(document, arena_copy(&document->arena, grid->rows, count, sizeof *rows));
    for (size_t i = 0; i < count; i++)
        grid->rows[i] = rows[order[i]];
}

/*
 * Finds the largest part of a whole that is above its threshold, if there is one. Gives false if
 * the parts cannot be compared, since one that is missing or partial might be the largest.
 */
static bool find_largest(const struct sheet_line *lines, size_t count, const char *whole,
                         const struct sheet_line **largest)
{
    bool has_parts = false;
    *largest = NULL;
    for (const struct sheet_line *line = lines; line < lines + count; line++) {
        if (!line->share.path || !is_part_of(line->share.path, whole))
            continue;
        const struct value *total = &line->statistics[STAT_TOTAL];
        if (!status_has_number(total->status) || total->status == CW_STATUS_PARTIAL)
            return false;
        has_parts = true;
        if (total->number > line->share.threshold &&
            (!*largest || total->number > (*largest)->statistics[STAT_TOTAL].number))
            *largest = line;
    }
    return has_parts;
}

/* NULL if the line has none. */
static struct grid_row *row_of(const struct share_tree *tree, const struct sheet_line *line)
{
    for (size_t i = 0; i < tree->path_count; i++)
        if (tree->paths[i] == line->share.path)
            return &tree->grid->rows[i];
    return NULL;
}

static void mark_bottleneck(struct document *document, const struct share_tree *tree,
                            const struct sheet_line *lines, size_t count)
{
    const struct sheet_line *part;
    if (!find_largest(lines, count, NULL, &part))
        return;
    const char *names = NULL, *meaning = NULL;
    struct grid_row *deepest = NULL;
    for (struct grid_row *row; part && (row = row_of(tree, part));) {
        deepest = row;
        row->cells[0].style = CELL_STRONG;
        names = document_text(document, "%s%s%.*s", names ? names : "", names ? " > " : "",
                              (int)name_length_without_unit(part->name), part->name);
        meaning = part->share.meaning ? part->share.meaning : meaning;
        if (!find_largest(lines, count, part->share.path, &part))
            break;
    }
    if (deepest)
        deepest->label = document_text(document, "%s <- bottleneck", deepest->label);
    document_add_fact(document, "Bottleneck",
                      !deepest  ? "No share is large enough to be one."
                      : meaning ? document_text(document, "%s: %s.", names, meaning)
                                : document_text(document, "%s.", names));
}

void share_tree_finish(struct document *document, struct share_tree *tree,
                       const struct sheet_line *lines, size_t count)
{
    if (!tree->path_count)
        return;
    for (size_t i = 0; i < tree->path_count; i++) {
        struct grid_cell *total = tree->grid->rows[i].cells;
        if (status_has_number(total->value.status))
            total->share = fmax(0, total->value.number);
    }
    mark_bottleneck(document, tree, lines, count);
    order_rows(document, tree);
}
