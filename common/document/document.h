/*
 * What a report shows, in no particular format. A builder fills a document once, and a drawer turns
 * it into text, Markdown or a page without knowing what it is about.
 *
 *   document -> chapters -> blocks: facts, notices, headings, grids and charts
 *
 * Builders check for no errors. When memory runs out, or document_check() meets a failure, control
 * jumps back to document_write(), which releases all that the document owns and returns the error.
 */
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include "analysis/name_index.h"
#include "analysis/roofline.h"
#include "document/footnotes.h"
#include "document/grid.h"

enum block_kind {
    BLOCK_FACT,    /* a label and a text */
    BLOCK_NOTICE,  /* the same, set off from the rest */
    BLOCK_COMMAND, /* a label and a line for a shell, which can be copied as it is drawn */
    BLOCK_HEADING, /* a text, which divides a chapter */
    BLOCK_GRID,
    /* Only a page draws charts, so what they show must be in a fact or a grid as well. */
    BLOCK_PLACEMENT_CHART,
    BLOCK_ROOFLINE_CHART,
    BLOCK_FLAME_CHART,
};

/* The runs whose CPUs are marked on their machine, or the one run whose ceilings are drawn. */
struct chart {
    const struct run *const *runs;
    size_t run_count;
    const struct roofline_point *points;
    size_t point_count;
    const struct profile *profile; /* whose call stacks a flame graph shows */
};

struct document_block {
    enum block_kind kind;
    const char *label, *text;
    bool is_warning;
    struct grid *grid;
    const struct chart *chart;
};

enum chapter_kind {
    CHAPTER_MAIN,
    CHAPTER_MINOR,  /* one of many, such as a region's, which no table of contents lists */
    CHAPTER_FOLDED, /* a minor one that the reader opens at will, where the format allows that */
};

struct chapter {
    const char *title; /* NULL for the opening and the notes */
    enum chapter_kind kind;
    struct document_block *blocks;
    size_t block_count;
};

/* The caller sets the first members, and zeroes the rest. */
struct document {
    bool is_verbose;              /* long lists are not cut short */
    bool has_appendix;            /* each of several runs follows in a folded chapter */
    const struct footnotes *said; /* causes that the reader has just been told, or NULL */
    unsigned width;               /* of a line of text */
    bool is_on_screen;            /* a terminal, which would break a longer line */
    bool has_colour;

    const char *title, *date; /* of a page; either may be NULL */
    struct chapter *chapters; /* the first is the opening */
    size_t chapter_count;
    /* What holds for the whole. It ends a text, and follows the opening in the other formats. */
    struct chapter notes;

    bool in_notes;    /* new blocks go to the notes */
    bool in_appendix; /* new chapters become headings within the last one */
    struct footnotes footnotes;
    struct arena arena;
    struct arena scratch;    /* for one sheet at a time, since there may be very many */
    struct name_index names; /* for one use at a time */
    jmp_buf failure;
    int error;
};

typedef void document_builder(struct document *document, const void *subject);
typedef void document_drawer(struct document *document, FILE *stream);

/* Builds, draws and releases the document. If building fails, nothing is drawn. */
int document_write(struct document *document, document_builder *build, const void *subject,
                   document_drawer *draw, FILE *stream);

/* Each gives its argument back, unless that is an error or NULL. */
int document_check(struct document *document, int result);
void *document_need(struct document *document, const void *pointer);

#define DOCUMENT_NEW(document, type, count)                                                        \
    ((type *)document_need(document, ARENA_NEW(&(document)->arena, type, count)))
#define DOCUMENT_APPEND(document, array, count)                                                    \
    ((__typeof__(array))document_need(document, ARENA_APPEND(&(document)->arena, array, count)))

/* The library runs in its user's locale, so its own builders print no fraction with this. */
const char *document_text(struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each adds to the end. Texts are not copied, and must be safe to print. */

/* Gives the chapter's index, or 0 if it became a heading. */
size_t document_add_chapter(struct document *document, const char *title, enum chapter_kind kind);
void document_add(struct document *document, struct document_block block);
void document_add_fact(struct document *document, const char *label, const char *text);
/* A warning unfolds its chapter. */
void document_add_notice(struct document *document, const char *label, const char *text,
                         bool is_warning);
/* The same, among the notes. */
void document_add_note(struct document *document, const char *label, const char *text,
                       bool is_warning);
void document_add_chart(struct document *document, enum block_kind kind, struct chart chart);
/* It may be filled until the builder returns. A title may be set later, and `titles` be NULL. */
struct grid *document_add_grid(struct document *document, const char *corner,
                               const char *const *titles, size_t column_count);
/* Copies the label. The row's address holds until the next is added. */
struct grid_row *document_add_row(struct document *document, struct grid *grid, const char *label);

/* Keeps a value's cause or caveat for the notes, where each is told once. */
void document_add_footnote(struct document *document, const char *name, const struct value *value);
/* Tells the footnotes so far, and sends all further blocks to the notes. */
void document_start_notes(struct document *document);

/* The first chart of that kind, or NULL. */
const struct chart *document_find_chart(const struct document *document, enum block_kind kind);
/* Whether a drawer that has no charts finds anything in the chapter. */
bool chapter_has_words(const struct chapter *chapter);
