#include "document/document.h"

#include "support/error.h"
#include "support/status.h"

int document_check(struct document *document, int result)
{
    if (result >= 0)
        return result;
    document->error = result;
    longjmp(document->failure, 1);
}

void *document_need(struct document *document, const void *pointer)
{
    if (pointer)
        return (void *)pointer;
    document->error = error_no_memory();
    longjmp(document->failure, 1);
}

const char *document_text(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&document->arena, format, arguments);
    va_end(arguments);
    return document_need(document, text);
}

size_t document_add_chapter(struct document *document, const char *title, enum chapter_kind kind)
{
    if (document->in_appendix) {
        document_add(document, (struct document_block){BLOCK_HEADING, .text = title});
        return 0;
    }
    *DOCUMENT_APPEND(document, document->chapters, document->chapter_count) =
        (struct chapter){title, .kind = kind};
    document->in_notes = false;
    return document->chapter_count - 1;
}

void document_add(struct document *document, struct document_block block)
{
    struct chapter *chapter =
        document->in_notes ? &document->notes : &document->chapters[document->chapter_count - 1];
    *DOCUMENT_APPEND(document, chapter->blocks, chapter->block_count) = block;
    /* An appendix repeats warnings that stand in the notes. */
    if (block.is_warning && chapter->kind == CHAPTER_FOLDED && !document->in_appendix)
        chapter->kind = CHAPTER_MINOR;
}

void document_add_fact(struct document *document, const char *label, const char *text)
{
    document_add(document, (struct document_block){BLOCK_FACT, label, .text = text});
}

void document_add_notice(struct document *document, const char *label, const char *text,
                         bool is_warning)
{
    document_add(document,
                 (struct document_block){BLOCK_NOTICE, label, text, .is_warning = is_warning});
}

void document_add_note(struct document *document, const char *label, const char *text,
                       bool is_warning)
{
    *DOCUMENT_APPEND(document, document->notes.blocks, document->notes.block_count) =
        (struct document_block){BLOCK_NOTICE, label, text, .is_warning = is_warning};
}

void document_add_chart(struct document *document, enum block_kind kind, struct chart chart)
{
    struct chart *copy = DOCUMENT_NEW(document, struct chart, 1);
    *copy = chart;
    copy->runs = document_need(
        document, arena_copy(&document->arena, chart.runs, chart.run_count, sizeof *chart.runs));
    document_add(document, (struct document_block){kind, .chart = copy});
}

struct grid *document_add_grid(struct document *document, const char *corner,
                               const char *const *titles, size_t column_count)
{
    struct grid *grid = DOCUMENT_NEW(document, struct grid, 1);
    *grid = (struct grid){corner, DOCUMENT_NEW(document, struct grid_column, column_count),
                          .column_count = column_count};
    for (size_t i = 0; i < column_count; i++)
        grid->columns[i] = (struct grid_column){titles ? titles[i] : NULL, .decimals = -1};
    document_add(document, (struct document_block){BLOCK_GRID, .grid = grid});
    return grid;
}

struct grid_row *document_add_row(struct document *document, struct grid *grid, const char *label)
{
    struct grid_row *row = DOCUMENT_APPEND(document, grid->rows, grid->row_count);
    row->label = document_need(document, arena_strdup(&document->arena, label));
    row->cells = DOCUMENT_NEW(document, struct grid_cell, grid->column_count);
    return row;
}

void document_add_footnote(struct document *document, const char *name, const struct value *value)
{
    document_check(document, footnotes_add(&document->footnotes, name, value));
}

void document_start_notes(struct document *document)
{
    struct footnotes *footnotes = &document->footnotes;
    document->in_notes = true;
    if (footnotes->has_scaled)
        document_add_notice(document, "scaled",
                            "~ marks what was counted part of the time and extrapolated.", false);
    for (size_t i = 0; i < footnotes->count; i++) {
        const struct footnote *note = &footnotes->notes[i];
        if (document->said && footnotes_find(document->said, note->status, note->text))
            continue;
        bool is_caveat = note->status == CW_STATUS_MEASURED;
        if (is_caveat && footnotes_find(footnotes, CW_STATUS_PARTIAL, note->text))
            continue;
        const char *text = document_need(document, footnote_sentence(&document->arena, note));
        if (note->status == CW_STATUS_PARTIAL)
            text = document_text(document, "* marks what leaves out some work. %s", text);
        document_add_notice(document, is_caveat ? "note" : cw_status_name(note->status), text,
                            !is_caveat);
    }
}

const struct chart *document_find_chart(const struct document *document, enum block_kind kind)
{
    for (size_t i = 0; i < document->chapter_count; i++)
        for (size_t j = 0; j < document->chapters[i].block_count; j++)
            if (document->chapters[i].blocks[j].kind == kind)
                return document->chapters[i].blocks[j].chart;
    return NULL;
}

bool chapter_has_words(const struct chapter *chapter)
{
    for (size_t i = 0; i < chapter->block_count; i++)
        if (!chapter->blocks[i].chart)
            return true;
    return false;
}

/* Words the numbers, and drops the grids that stayed empty. */
static void finish_chapter(struct document *document, struct chapter *chapter)
{
    size_t kept = 0;
    for (size_t i = 0; i < chapter->block_count; i++) {
        struct grid *grid = chapter->blocks[i].grid;
        if (grid)
            document_check(document, grid_finish(&document->arena, grid));
        if (!grid || grid->row_count)
            chapter->blocks[kept++] = chapter->blocks[i];
    }
    chapter->block_count = kept;
}

int document_write(struct document *document, document_builder *build, const void *subject,
                   document_drawer *draw, FILE *stream)
{
    if (setjmp(document->failure) == 0) {
        document_add_chapter(document, NULL, CHAPTER_MAIN);
        build(document, subject);
        for (size_t i = 0; i < document->chapter_count; i++)
            finish_chapter(document, &document->chapters[i]);
        draw(document, stream);
    }
    name_index_release(&document->names);
    arena_release(&document->footnotes.arena);
    arena_release(&document->scratch);
    arena_release(&document->arena);
    return document->error;
}
