/* Draws a document as Markdown, in which no text can become markup, a link or a mention. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "report/drawers.h"

/*
 * A forge finds @names, #numbers, :emoji: and addresses in the text after the Markdown has been
 * read, so a backslash does not stop it. An empty comment does, by cutting the text in two.
 */
static bool needs_cut(const char *text, const char *at)
{
    if (*at == '.')
        return at - text >= 3 && strncmp(at - 3, "www", 3) == 0;
    return at > text && *at != ' ' && strchr("@#:!", at[-1]);
}

/* Within <summary> only HTML's escapes work, and only those are needed. */
static void write_text(FILE *stream, const char *text, bool is_in_html)
{
    for (const char *at = text; at && *at; at++) {
        bool is_within_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        fputs(needs_cut(text, at) ? "<!-- -->" : "", stream);
        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", stream);
        else if (!is_in_html && strchr("\\`*_[|~#$", *at) && !(*at == '_' && is_within_word))
            fprintf(stream, "\\%c", *at);
        else
            putc(*at == '\n' ? ' ' : *at, stream);
    }
}

static void write_between(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    write_text(stream, text, false);
    fputs(after, stream);
}

static void start_fold(FILE *stream, const char *title)
{
    fputs("\n<details><summary>", stream);
    write_text(stream, title, true);
    fputs("</summary>\n", stream);
}

static void draw_grid(FILE *stream, const struct grid *grid)
{
    if (grid->fold_title)
        start_fold(stream, grid->fold_title);
    write_between(stream, "\n| ", grid->corner, " |");
    for (size_t i = 0; i < grid->column_count; i++)
        write_between(stream, " ", grid->columns[i].title, " |");
    fputs("\n|:--|", stream);
    for (size_t i = 0; i < grid->column_count; i++)
        fputs(grid->columns[i].is_text ? ":--|" : "--:|", stream);
    for (const struct grid_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        fputs("\n| ", stream);
        for (unsigned i = 0; i < row->depth; i++)
            fputs("&emsp;", stream);
        write_between(stream, "", row->label, " |");
        for (size_t i = 0; i < grid->column_count; i++) {
            bool is_strong = row->cells[i].text && row->cells[i].style == CELL_STRONG;
            write_between(stream, is_strong ? " **" : " ", row->cells[i].text,
                          is_strong ? "** |" : " |");
        }
    }
    fputs(grid->fold_title ? "\n\n</details>\n" : "\n", stream);
}

/* Nothing can be escaped in code, so the fence is longer than any row of backticks in it. */
static void draw_command(FILE *stream, const struct document_block *block)
{
    size_t fence = 3;
    for (const char *at = block->text; *at; at++)
        fence = MAX(fence, strspn(at, "`") + 1);
    write_between(stream, "\n**", block->label, ":**\n\n");
    for (size_t i = 0; i < 2 * fence; i++) {
        if (i == fence)
            fprintf(stream, "sh\n%s\n", block->text);
        putc('`', stream);
    }
    putc('\n', stream);
}

/* Lists that follow one another stay apart only if their bullets differ. */
static void draw_chapter(FILE *stream, const struct chapter *chapter, char bullet)
{
    if (!chapter_has_words(chapter))
        return;
    if (chapter->kind == CHAPTER_FOLDED)
        start_fold(stream, chapter->title);
    else if (chapter->title)
        write_between(stream, "\n### ", chapter->title, "\n");
    bool is_in_list = false;
    for (size_t i = 0; i < chapter->block_count; i++) {
        const struct document_block *block = &chapter->blocks[i];
        if (block->grid) {
            draw_grid(stream, block->grid);
        } else if (block->kind == BLOCK_HEADING) {
            write_between(stream, "\n#### ", block->text, "\n");
        } else if (block->kind == BLOCK_COMMAND) {
            draw_command(stream, block);
        } else if (block->label) {
            fprintf(stream, "%s%c ", is_in_list ? "" : "\n", bullet);
            write_between(stream, "**", block->label, ":** ");
            write_between(stream, "", block->text, "\n");
        }
        is_in_list = block->label && block->kind != BLOCK_COMMAND;
    }
    fputs(chapter->kind == CHAPTER_FOLDED ? "\n</details>\n" : "", stream);
}

void draw_markdown(struct document *document, FILE *stream)
{
    write_between(stream, "## ", document->title ? document->title : "Corewise report", "\n");
    draw_chapter(stream, &document->chapters[0], '-');
    draw_chapter(stream, &document->notes, '*');
    for (size_t i = 1; i < document->chapter_count; i++)
        draw_chapter(stream, &document->chapters[i], '-');
}
