/* LIKWID's reports are blocks of cells, drawn as boxes, as CSV, or as the values of JSON. */
#pragma once

#include <jansson.h>

#include "tool.h"

struct block {
    const char *title;
    struct texts *rows;
    size_t row_count;
};

struct texts *block_add_row(struct block *block, const char *first_cell);
void block_add_fact(struct block *block, const char *label, const char *value);
/* The most cells that any row of these blocks has. */
size_t blocks_width(const struct block *blocks, size_t count);

/* Pads with commas to `width` cells. */
void row_write_csv(FILE *stream, const struct texts *row, size_t width);
void block_write_csv(FILE *stream, const struct block *block, size_t width);
/* The row of these cells. */
#define ROW(...)                                                                                   \
    (&(struct texts){(const char *[]){__VA_ARGS__}, LENGTH(((const char *[]){__VA_ARGS__}))})

/* The first row is the heading. */
void block_write_box(FILE *stream, const struct block *block);
void write_centred(FILE *stream, const char *text, size_t width);
void write_repeated(FILE *stream, char character, size_t count);

/* A number where the cell is one, and null for "-". */
json_t *cell_to_json(const char *cell);
json_t *cells_to_json(const struct texts *row, size_t first);
/* The object under a key, which is made if need be. */
json_t *member_object(json_t *parent, const char *key);
/* Also releases the document. */
int write_json(FILE *stream, json_t *document);
