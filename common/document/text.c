#include "document/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "document/words.h"
#include "support/status.h"
#include "support/text.h"

enum { FACT_COLUMN = 9, GUTTER = 2, TREE_INDENT = 2 };
/* A grid of so few columns stays in one block as long as its labels keep that much room. */
enum { FEW_COLUMNS = 5, NARROWEST_LABELS = 8 };
enum { TIME_WIDTH = 8, INTERVAL_CELL_WIDTH = 12, NARROWEST_INTERVAL_CELL = 5 };

static const char BOLD[] = "\033[1m", RED[] = "\033[31m", PLAIN[] = "\033[0m";

void draw_text_heading(FILE *stream, bool has_colour, const char *text)
{
    fprintf(stream, has_colour ? "\n\033[1;4m%s\033[0m\n" : "\n== %s\n", text);
}

void draw_text_fact(FILE *stream, unsigned width, const char *label, const char *text)
{
    int column = fprintf(stream, "%s:", label);
    column += fprintf(stream, "%*s", column < FACT_COLUMN ? FACT_COLUMN - column : 1, "");
    text_write_folded(stream, width, (unsigned)MAX(column, 0), text);
}

/* Writes a line piece by piece, and holds blanks back so that no line ends with them. */
struct pen {
    FILE *stream;
    bool has_colour;
    int blanks;
};

/* In characters, of which UTF-8 may need several bytes each. */
static int width_of(const char *text)
{
    int width = 0;
    for (; text && *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

/* Aligned right within `width`, or left if that is negative. The text and colour may be NULL. */
static void put(struct pen *pen, const char *text, int width, const char *colour)
{
    int spare = MAX(0, MAX(width, -width) - width_of(text));
    pen->blanks += width > 0 ? spare : 0;
    if (text && *text) {
        bool is_coloured = colour && pen->has_colour;
        fprintf(pen->stream, "%*s%s%s%s", pen->blanks, "", is_coloured ? colour : "", text,
                is_coloured ? PLAIN : "");
        pen->blanks = 0;
    }
    pen->blanks += width < 0 ? spare : 0;
}

static void end_line(struct pen *pen)
{
    putc('\n', pen->stream);
    pen->blanks = 0;
}

/* Some columns of a grid, which are drawn side by side. */
struct grid_block {
    const struct grid *grid;
    const int *widths;
    int label_width;
    size_t first, end;
    bool has_column_below; /* the one at `end` */
    unsigned line;
};

/* A grid without labels starts at the margin. */
static int gutter_before(const struct grid_block *block, size_t column)
{
    return block->label_width || column > block->first ? GUTTER : 0;
}

static void draw_row(struct pen *pen, const struct grid_block *block, const struct grid_row *row)
{
    bool is_used = false;
    for (size_t i = block->first; i < block->end; i++)
        is_used |= row->cells[i].text != NULL;
    if (!is_used)
        return;
    int indent = TREE_INDENT * (int)row->depth;
    pen->blanks = indent;
    put(pen, row->label, MIN(0, indent - block->label_width), NULL);
    if (indent + width_of(row->label) > block->label_width) {
        end_line(pen);
        pen->blanks = block->label_width;
    }
    for (size_t i = block->first; i < block->end; i++) {
        const struct grid_cell *cell = &row->cells[i];
        int width = block->widths[i] - (int)cell->padding;
        pen->blanks += gutter_before(block, i);
        put(pen, cell->text, block->grid->columns[i].is_text ? -width : width,
            cell->style == CELL_DOUBTFUL ? RED
            : cell->style == CELL_STRONG ? BOLD
                                         : NULL);
        pen->blanks += (int)cell->padding;
    }
    end_line(pen);
    if (block->has_column_below && row->cells[block->end].text) {
        int column = fprintf(pen->stream, "%*s%s ", indent + 2 * TREE_INDENT, "",
                             block->grid->columns[block->end].title);
        text_write_folded(pen->stream, block->line, (unsigned)MAX(column, 0),
                          row->cells[block->end].text);
    }
}

static void draw_block(struct pen *pen, const struct grid_block *block)
{
    const struct grid *grid = block->grid;
    end_line(pen);
    put(pen, grid->corner, -block->label_width, BOLD);
    for (size_t i = block->first; i < block->end; i++) {
        pen->blanks += gutter_before(block, i);
        put(pen, grid->columns[i].title,
            grid->columns[i].is_text ? -block->widths[i] : block->widths[i], BOLD);
    }
    end_line(pen);
    for (size_t i = 0; i < grid->row_count; i++)
        draw_row(pen, block, &grid->rows[i]);
}

/* A grid that is wider than a line goes on below itself. */
static void draw_grid(struct document *document, struct pen *pen, const struct grid *grid)
{
    int *widths = DOCUMENT_NEW(document, int, grid->column_count);
    int labels = width_of(grid->corner), needed = 0, line = (int)document->width;
    for (size_t i = 0; i < grid->row_count; i++)
        labels =
            MAX(labels, TREE_INDENT * (int)grid->rows[i].depth + width_of(grid->rows[i].label));
    for (size_t column = 0; column < grid->column_count; column++) {
        widths[column] = width_of(grid->columns[column].title);
        for (size_t i = 0; i < grid->row_count; i++) {
            const struct grid_cell *cell = &grid->rows[i].cells[column];
            widths[column] = MAX(widths[column], width_of(cell->text) + (int)cell->padding);
        }
        needed += GUTTER + widths[column];
    }
    size_t last = grid->column_count - 1;
    if (grid->column_count > 1 && grid->columns[last].may_go_below &&
        line - needed < MIN(labels, NARROWEST_LABELS)) {
        int room = line - (needed - GUTTER - widths[last]);
        draw_block(pen, &(struct grid_block){grid, widths, MIN(labels, MAX(room, NARROWEST_LABELS)),
                                             .end = last, .has_column_below = true,
                                             .line = document->width});
        return;
    }
    /* A label that is longer than the room for labels gets a line of its own. */
    if (grid->column_count <= FEW_COLUMNS && line - needed >= NARROWEST_LABELS)
        labels = MIN(labels, line - needed);
    else
        labels = MIN(labels, MAX(NARROWEST_LABELS, line - line / 3));

    struct grid_block block = {grid, widths, .label_width = labels};
    for (int used = labels; block.end < grid->column_count; block.end++) {
        int width = GUTTER + widths[block.end];
        bool is_break = grid->columns[block.end].starts_block && !block.first && block.end > 1 &&
                        labels + needed > line;
        /* The last column is not left alone in a block, if another fits beside it. */
        int following = block.end + 2 == grid->column_count ? GUTTER + widths[block.end + 1] : 0;
        if (labels + width + following > line)
            following = 0;
        if (block.end > block.first && (is_break || used + width + following > line)) {
            draw_block(pen, &block);
            block.first = block.end;
            used = labels;
        }
        used += width;
    }
    draw_block(pen, &block);
}

/*
 * A timeline may be drawn one row at a time, so its layout follows from its titles alone. If they
 * do not fit side by side, numbers stand for them. An interval always has one line.
 */
struct timeline_layout {
    const struct grid *grid;
    int indent;
    int numbered_width; /* or 0 */
    size_t shown;       /* the first so many columns */
};

static int interval_cell_width(const struct timeline_layout *layout, size_t column)
{
    return layout->numbered_width
               ? layout->numbered_width
               : MAX(INTERVAL_CELL_WIDTH, width_of(layout->grid->columns[column].title));
}

/* With so many digits, as in "0.12", "4e-4" and "123k". */
static const char *short_number(struct document *document, double number, int digits, bool is_long)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t prefix = 0;
    for (; is_long && fabs(number) >= 999.5 && prefix + 1 < LENGTH(prefixes); prefix++)
        number /= 1000;
    char text[64];
    text_format(text, sizeof text, "%.*e", digits - 1, number);
    const char *mark = strchr(text, 'e');
    int exponent = mark ? (int)strtol(mark + 1, NULL, 10) : 0;
    if (exponent < -2 || fabs(number) >= 1e15)
        return document_text(document, "%.*se%d", (int)(mark ? mark - text : 0), text,
                             exponent + 3 * (int)prefix);
    text_format(text, sizeof text, "%.*f", MAX(0, digits - 1 - exponent), number);
    return document_text(document, "%s%s", text, prefixes[prefix]);
}

/* Gives up digits to stay in its column. */
static const char *narrowed(struct document *document, const struct grid_cell *cell, int width)
{
    if (width_of(cell->text) <= width)
        return cell->text;
    if (!status_has_number(cell->value.status))
        return "-";
    const char *words = cell->text, *mark = value_mark(&cell->value);
    double number = cell->value.number;
    bool is_long = fabs(number) >= pow(10, width - width_of(mark) - (number < 0)) - 0.5;
    for (int digits = width; digits && width_of(words) > width; digits--)
        words =
            document_text(document, "%s%s", mark, short_number(document, number, digits, is_long));
    return words;
}

/* The titles, if there is no row. */
static void draw_interval(struct document *document, struct pen *pen,
                          const struct timeline_layout *layout, const struct grid_row *row)
{
    const struct grid *grid = layout->grid;
    put(pen, row ? row->label : grid->corner, layout->indent, NULL);
    for (size_t i = 0; i < layout->shown; i++) {
        int width = interval_cell_width(layout, i);
        pen->blanks++;
        put(pen,
            row                      ? narrowed(document, &row->cells[i], width)
            : layout->numbered_width ? document_text(document, "[%zu]", i + 1)
                                     : grid->columns[i].title,
            width, NULL);
    }
    pen->blanks += GUTTER;
    put(pen, row ? row->aside : NULL, 0, NULL);
    end_line(pen);
}

/* What the numbers over the columns stand for. */
static void draw_legend(struct document *document, struct pen *pen,
                        const struct timeline_layout *layout)
{
    const struct grid *grid = layout->grid;
    int width = 0;
    for (size_t i = 0; i < layout->shown; i++)
        width = MAX(width, width_of("[99] ") + width_of(grid->columns[i].title));
    size_t beside = MAX(1, (document->width + GUTTER) / (size_t)(width + GUTTER));
    size_t lines = (layout->shown + beside - 1) / beside;
    for (size_t line = 0; line < lines; line++) {
        for (size_t i = line; i < layout->shown; i += lines)
            put(pen, document_text(document, "[%zu] %s", i + 1, grid->columns[i].title),
                -width - GUTTER, NULL);
        end_line(pen);
    }
    const char *rest = "";
    for (size_t i = layout->shown; i < grid->column_count; i++)
        rest = document_text(document, "%s%s%s", rest, *rest ? ", " : "", grid->columns[i].title);
    if (*rest)
        draw_text_fact(pen->stream, document->width, "note",
                       document_text(document,
                                     "No room for %s. A wider terminal, -V or a file has them.",
                                     rest));
    end_line(pen);
}

static void draw_timeline(struct document *document, struct pen *pen, const struct grid *grid)
{
    struct timeline_layout layout = {grid, MAX(TIME_WIDTH, width_of(grid->rows[0].label)),
                                     .shown = grid->column_count};
    int room = (int)document->width - layout.indent, needed = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        needed += 1 + interval_cell_width(&layout, i);
    if (grid->column_count && needed > room) {
        layout.numbered_width = MAX(NARROWEST_INTERVAL_CELL,
                                    MIN(INTERVAL_CELL_WIDTH, room / (int)grid->column_count - 1));
        if (document->is_on_screen && !document->is_verbose)
            layout.shown = MIN(layout.shown, (size_t)MAX(1, room / (1 + layout.numbered_width)));
    }
    if (!grid->is_continued) {
        if (layout.numbered_width)
            draw_legend(document, pen, &layout);
        draw_interval(document, pen, &layout, NULL);
    }
    for (size_t i = 0; i < grid->row_count; i++)
        draw_interval(document, pen, &layout, &grid->rows[i]);
}

static void draw_chapter(struct document *document, FILE *stream, const struct chapter *chapter)
{
    struct pen pen = {stream, .has_colour = document->has_colour};
    if (chapter->title && chapter_has_words(chapter))
        draw_text_heading(stream, document->has_colour, chapter->title);
    bool needs_gap = !chapter->title;
    for (size_t i = 0; i < chapter->block_count; i++) {
        const struct document_block *block = &chapter->blocks[i];
        if (block->chart)
            continue;
        if (block->grid) {
            (block->grid->is_timeline ? draw_timeline : draw_grid)(document, &pen, block->grid);
        } else if (block->kind == BLOCK_HEADING) {
            draw_text_heading(stream, document->has_colour, block->text);
        } else if (block->kind == BLOCK_COMMAND) {
            fprintf(stream, "\n%s:\n    %s\n", block->label, block->text);
        } else {
            fputs(needs_gap ? "\n" : "", stream);
            draw_text_fact(stream, document->width, block->label, block->text);
        }
        needs_gap = block->grid;
    }
}

void draw_text(struct document *document, FILE *stream)
{
    for (size_t i = 0; i < document->chapter_count; i++)
        draw_chapter(document, stream, &document->chapters[i]);
    draw_chapter(document, stream, &document->notes);
}
