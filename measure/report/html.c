/* Draws a document as a page, by filling the template page.html. */
#include <math.h>
#include <string.h>

#include "report/assets.h"
#include "report/drawers.h"
#include "report/markup.h"
#include "support/text.h"

/* A browser takes minutes over a longer table. */
enum { MOST_ROWS = 2000 };

static void draw_cell(FILE *stream, const struct grid_cell *cell, bool is_text)
{
    static const char *const styles[] = {
        [CELL_PLAIN] = NULL, [CELL_DOUBTFUL] = "marked", [CELL_STRONG] = "strong"};
    const char *style = styles[cell->style];
    const char *kind = cell->share > 0 ? "share" : is_text ? "text" : NULL;
    fputs("<td", stream);
    if (cell->text && (style || kind))
        markup(stream, " class=\"%s%s%s\"", style, style && kind ? " " : "", kind);
    /* The style takes one of the blanks for a decimal point, which is half as wide as a digit. */
    bool has_point = cell->padding && cell->text && strchr(cell->text, '.');
    if (cell->padding || cell->share > 0)
        markup(stream, " style=\"--pad:%f;--share:%f%%\"", cell->padding + 0.5 * has_point,
               fmin(fmax(cell->share, 0), 100));
    markup(stream, ">%s</td>", cell->text);
}

static void draw_row(struct document *document, FILE *stream, const struct grid *grid,
                     const struct grid_row *row, bool has_bars)
{
    markup(stream, row->depth ? "<tr><th style=\"--depth:%zu\">" : "<tr><th>", (size_t)row->depth);
    if (row->chapter)
        markup(stream, "<a href=\"#chapter%zu\">%s</a></th>", row->chapter, row->label);
    else
        markup(stream, "%s</th>", row->label);
    /* They come first, so that they show without scrolling. */
    fputs(has_bars ? "<td>" : "", stream);
    if (row->bar_count > 1)
        draw_bars(document, stream, row);
    fputs(has_bars ? "</td>" : "", stream);
    for (size_t i = 0; i < grid->column_count; i++)
        draw_cell(stream, &row->cells[i], grid->columns[i].is_text);
    fputs("</tr>\n", stream);
}

static void draw_grid(struct document *document, FILE *stream, const struct grid *grid)
{
    bool has_bars = false;
    for (size_t i = 0; i < grid->row_count; i++)
        has_bars |= grid->rows[i].bar_count > 1;
    if (grid->is_timeline)
        draw_curves(document, stream, grid);
    if (grid->fold_title)
        markup(stream, "<details><summary>%s</summary>\n", grid->fold_title);
    markup(stream, "<div class=\"scroll\"><table>\n<thead><tr><th>%s</th>", grid->corner);
    fputs(has_bars ? "<th></th>" : "", stream);
    for (size_t i = 0; i < grid->column_count; i++)
        markup(stream, grid->columns[i].is_text ? "<th class=\"text\">%s</th>" : "<th>%s</th>",
               grid->columns[i].title);
    fputs("</tr></thead>\n<tbody>\n", stream);
    for (size_t i = 0; i < grid->row_count && i < MOST_ROWS; i++)
        draw_row(document, stream, grid, &grid->rows[i], has_bars);
    fputs("</tbody></table></div>\n", stream);
    if (grid->row_count > MOST_ROWS)
        markup(stream, "<p class=\"faint\">The text and CSV reports have the other %zu rows.</p>\n",
               grid->row_count - MOST_ROWS);
    fputs(grid->fold_title ? "</details>\n" : "", stream);
}

static void draw_blocks(struct document *document, FILE *stream, const struct chapter *chapter)
{
    for (size_t i = 0; i < chapter->block_count; i++) {
        const struct document_block *block = &chapter->blocks[i];
        const char *style = block->is_warning ? " warning" : "";
        switch (block->kind) {
        case BLOCK_FACT:
            if (!i || block[-1].kind != BLOCK_FACT)
                fputs("<dl>\n", stream);
            markup(stream, "<dt>%s</dt><dd class=\"fact%s\">%s</dd>\n", block->label, style,
                   block->text);
            if (i + 1 == chapter->block_count || block[1].kind != BLOCK_FACT)
                fputs("</dl>\n", stream);
            break;
        case BLOCK_NOTICE:
            markup(stream, "<p class=\"notice%s\"><b>%s</b> %s</p>\n", style, block->label,
                   block->text);
            break;
        case BLOCK_COMMAND:
            markup(stream, "<p><b>%s</b></p>\n<pre class=\"command\">%s</pre>\n", block->label,
                   block->text);
            break;
        case BLOCK_HEADING:
            markup(stream, "<h3>%s</h3>\n", block->text);
            break;
        case BLOCK_GRID:
            draw_grid(document, stream, block->grid);
            break;
        case BLOCK_PLACEMENT_CHART:
            draw_placement(document, stream, block->chart);
            break;
        case BLOCK_ROOFLINE_CHART:
            draw_roofline(document, stream, block->chart);
            break;
        case BLOCK_FLAME_CHART:
            draw_flame(document, stream, block->chart);
            break;
        }
    }
}

static void draw_chapters(struct document *document, FILE *stream)
{
    draw_blocks(document, stream, &document->chapters[0]);
    draw_blocks(document, stream, &document->notes);
    for (size_t i = 1; i < document->chapter_count; i++) {
        const struct chapter *chapter = &document->chapters[i];
        /* The anchor is inside the fold, so that a link to it makes the browser open the fold. */
        if (chapter->kind != CHAPTER_MAIN)
            markup(stream, "<details%s><summary>%s</summary><div id=\"chapter%zu\">\n",
                   chapter->kind == CHAPTER_FOLDED ? "" : " open", chapter->title, i);
        else if (chapter->title)
            markup(stream, "<h2 id=\"chapter%zu\">%s</h2>\n", i, chapter->title);
        draw_blocks(document, stream, chapter);
        fputs(chapter->kind != CHAPTER_MAIN ? "</div></details>\n" : "", stream);
    }
}

static void draw_contents(const struct document *document, FILE *stream)
{
    for (size_t i = 1; i < document->chapter_count; i++)
        if (document->chapters[i].title && document->chapters[i].kind == CHAPTER_MAIN)
            markup(stream, "<a href=\"#chapter%zu\">%s</a>\n", i, document->chapters[i].title);
}

static void fill_slot(struct document *document, FILE *stream, const char *slot)
{
    if (text_starts_with(slot, "{{title}}"))
        markup(stream, "%s", document->title);
    else if (text_starts_with(slot, "{{date}}"))
        markup(stream, "%s", document->date);
    else if (text_starts_with(slot, "{{version}}"))
        markup(stream, "%s", cw_version());
    else if (text_starts_with(slot, "{{styles}}"))
        fprintf(stream, "%s\n%s\n%s", asset_colours_css, asset_page_css, asset_chart_css);
    else if (text_starts_with(slot, "{{policy}}") &&
             document_find_chart(document, BLOCK_FLAME_CHART))
        fputs("; script-src 'unsafe-inline'", stream);
    else if (text_starts_with(slot, "{{contents}}"))
        draw_contents(document, stream);
    else if (text_starts_with(slot, "{{chapters}}"))
        draw_chapters(document, stream);
}

void draw_page(struct document *document, FILE *stream)
{
    const char *rest = asset_page_html;
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        fwrite(rest, 1, (size_t)(slot - rest), stream);
        fill_slot(document, stream, slot);
    }
    fputs(rest, stream);
}
