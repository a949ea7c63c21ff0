#include "document/region_tree.h"

#include <stdlib.h>
#include <sys/param.h>

#include "document/sheets.h"
#include "support/status.h"

enum { CALLS_COLUMN, SECONDS_COLUMN, TIME_SHARE_COLUMN, STATUS_COLUMN, FIRST_EVENT_COLUMN };
enum { DEEPEST_DRAWN = 16 };

/* Links are positions from 1; 0 is the root, and also stands for none. */
struct tree_links {
    size_t parent, first_child, last_child, next_sibling;
    unsigned depth;
};

/* The program's own regions keep its order. Automatic ones follow, the longest first. */
static int in_sibling_order(const void *a, const void *b)
{
    const struct topic *const *x = *(const struct topic *const *const *)a;
    const struct topic *const *y = *(const struct topic *const *const *)b;
    bool is_automatic = (*x)->rank_sections->section->origin != ORIGIN_PROGRAM;
    if (is_automatic != ((*y)->rank_sections->section->origin != ORIGIN_PROGRAM))
        return is_automatic ? 1 : -1;
    if (is_automatic && (*x)->seconds != (*y)->seconds)
        return ORDER_OF((*y)->seconds, (*x)->seconds);
    return ORDER_OF(x, y);
}

/* A parent counts only if it comes before its child, which rules out a circle in a stored result.
 */
static struct tree_links *link_regions(struct document *document, const struct topic **regions,
                                       size_t count)
{
    struct tree_links *links = DOCUMENT_NEW(document, struct tree_links, count + 1);
    size_t *positions = DOCUMENT_NEW(document, size_t, 2 * count); /* by the number of a name */
    const struct topic ***order = DOCUMENT_NEW(document, const struct topic **, count);
    struct name_index *names = &document->names;
    name_index_release(names);
    for (size_t i = 1; i <= count; i++) {
        const struct topic *region = regions[i - 1];
        if (region->parent)
            links[i].parent =
                positions[document_check(document, name_index_number(names, "%s", region->parent))];
        positions[document_check(document, name_index_number(names, "%s", region->region))] = i;
        links[i].depth = links[i].parent ? MIN(links[links[i].parent].depth + 1, DEEPEST_DRAWN) : 0;
        order[i - 1] = &regions[i - 1];
    }
    qsort(order, count, sizeof *order, in_sibling_order);
    for (size_t place = 0; place < count; place++) {
        size_t i = (size_t)(order[place] - regions) + 1;
        struct tree_links *parent = &links[links[i].parent];
        *(parent->last_child ? &links[parent->last_child].next_sibling : &parent->first_child) = i;
        parent->last_child = i;
    }
    return links;
}

static size_t next_in_tree(const struct tree_links *links, size_t at)
{
    if (links[at].first_child)
        return links[at].first_child;
    while (at && !links[at].next_sibling)
        at = links[at].parent;
    return links[at].next_sibling;
}

struct region_node *regions_in_tree_order(struct document *document, const struct topic **regions,
                                          size_t count)
{
    const struct tree_links *links = link_regions(document, regions, count);
    struct region_node *nodes = DOCUMENT_NEW(document, struct region_node, count), *node = nodes;
    for (size_t i = next_in_tree(links, 0); i; i = next_in_tree(links, i))
        *node++ = (struct region_node){regions[i - 1], links[i].depth};
    return nodes;
}

static unsigned statuses_in(const struct sheet *sheet)
{
    unsigned statuses = 0;
    for (size_t i = 0; i < sheet->line_count; i++)
        statuses |= 1U << sheet->lines[i].statistics[STAT_TOTAL].status;
    return statuses;
}

void region_tree_relate_to(struct document *document, struct region_tree *tree,
                           const struct sheet *whole, double seconds)
{
    tree->seconds = seconds;
    tree->statuses = statuses_in(whole);
    for (const struct sheet_line *line = whole->lines; line < whole->lines + whole->line_count;
         line++)
        *DOCUMENT_APPEND(document, tree->whole.lines, tree->whole.line_count) =
            (struct sheet_line){.name = document_text(document, "%s", line->name),
                                .statistics = {line->statistics[STAT_TOTAL]}};
}

static void start_grid(struct document *document, struct region_tree *tree, const char *group,
                       const struct sheet *sheet)
{
    static const char *const first_titles[] = {"calls", "time [s]", "time", "status"};
    const char **titles = NULL;
    size_t count = 0;
    while (count < FIRST_EVENT_COLUMN) {
        const char *title = first_titles[count];
        *DOCUMENT_APPEND(document, titles, count) = title;
    }
    for (size_t i = 0; i < sheet->line_count; i++)
        if (sheet->lines[i].kind == LINE_EVENT && !sheet->lines[i].is_helper)
            *DOCUMENT_APPEND(document, titles, count) =
                document_text(document, "%s", sheet->lines[i].name);
    document_add_chapter(document,
                         document_text(document, "Regions of group %s%s", group,
                                       tree->whole.lines ? ", as shares of the whole run" : ""),
                         CHAPTER_MAIN);
    tree->grid = document_add_grid(document, "Region", titles, count);
}

/* Tells from outside a region's chapter that values in it are worse than the whole run's. */
static struct grid_cell status_cell(struct document *document, unsigned statuses)
{
    struct grid_cell cell = {.style = CELL_DOUBTFUL};
    for (enum cw_status status = 0; statuses >> status; status++)
        if (statuses >> status & 1 && (status == CW_STATUS_PARTIAL || status_is_gap(status)))
            cell.text = document_text(document, "%s%s%s", cell.text ? cell.text : "",
                                      cell.text ? ", " : "", cw_status_name(status));
    return cell;
}

/* Declared work has no whole. Where counted work lacks one, its count is the next best thing. */
static struct grid_cell event_cell(struct document *document, const struct sheet_line *line,
                                   const struct sheet_line *whole_line)
{
    if (!line || !status_has_number(line->statistics[STAT_TOTAL].status))
        return (struct grid_cell){0};
    struct value part = line->statistics[STAT_TOTAL];
    const struct value *whole = whole_line ? &whole_line->statistics[STAT_TOTAL] : NULL;
    if (part.status == CW_STATUS_DECLARED)
        return (struct grid_cell){0};
    if (!whole || !status_has_number(whole->status))
        return value_cell(&part);
    if (whole->number <= 0)
        return part.number > 0 ? value_cell(&part) : (struct grid_cell){0};
    value_absorb_quality(&part, whole);
    return percent_cell(document, &part, 100 * part.number / whole->number);
}

struct grid_row *region_tree_add(struct document *document, struct region_tree *tree,
                                 const struct region_node *node, const struct sheet *sheet)
{
    const struct topic *topic = node->topic;
    if (!tree->grid)
        start_grid(document, tree, topic->group, sheet);
    struct grid_row *row = document_add_row(document, tree->grid, topic->region);
    row->depth = node->depth;
    row->cells[CALLS_COLUMN] = value_cell(&sheet->lines[0].statistics[STAT_TOTAL]);
    row->cells[SECONDS_COLUMN] = number_cell(topic->seconds);
    if (tree->seconds > 0) {
        double percent = 100 * topic->seconds / tree->seconds;
        row->cells[TIME_SHARE_COLUMN] = percent_cell(document, NULL, percent);
        row->cells[TIME_SHARE_COLUMN].share = percent;
    }
    row->cells[STATUS_COLUMN] = status_cell(document, statuses_in(sheet) & ~tree->statuses);
    for (size_t column = FIRST_EVENT_COLUMN; column < tree->grid->column_count; column++) {
        const char *event = tree->grid->columns[column].title;
        row->cells[column] = event_cell(document, sheet_find_line(sheet, event),
                                        sheet_find_line(&tree->whole, event));
    }
    return row;
}
