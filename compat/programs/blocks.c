#include "blocks.h"

#include <string.h>
#include <sys/param.h>

#include "support/csv.h"
#include "support/json.h"
#include "support/text.h"

struct texts *block_add_row(struct block *block, const char *first_cell)
{
    struct texts *row = APPEND(block->rows, block->row_count);
    texts_add(row, first_cell);
    return row;
}

void block_add_fact(struct block *block, const char *label, const char *value)
{
    texts_add(block_add_row(block, label), value);
}

size_t blocks_width(const struct block *blocks, size_t count)
{
    size_t width = 0;
    for (const struct block *block = blocks; block < blocks + count; block++)
        for (size_t i = 0; i < block->row_count; i++)
            width = MAX(width, block->rows[i].count);
    return width;
}

void row_write_csv(FILE *stream, const struct texts *row, size_t width)
{
    width = row->count > width ? row->count : width;
    const char **cells = allocated(calloc(width + 1, sizeof *cells));
    memcpy(cells, row->items, row->count * sizeof *cells);
    csv_write_row(stream, cells, width);
    free(cells);
}

void block_write_csv(FILE *stream, const struct block *block, size_t width)
{
    for (size_t i = 0; i < block->row_count; i++)
        row_write_csv(stream, &block->rows[i], width);
}

void write_repeated(FILE *stream, char character, size_t count)
{
    while (count--)
        putc(character, stream);
}

void write_centred(FILE *stream, const char *text, size_t width)
{
    int spare = (int)(width - strlen(text));
    fprintf(stream, "%*s%s%*s", spare - spare / 2, "", text, spare / 2, "");
}

static void write_rule(FILE *stream, const size_t *widths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        putc('+', stream);
        write_repeated(stream, '-', widths[i] + 2);
    }
    fputs("+\n", stream);
}

static void write_boxed_row(FILE *stream, const struct texts *row, const size_t *widths)
{
    for (size_t i = 0; i < row->count; i++) {
        double number;
        putc('|', stream);
        if (text_to_double(row->items[i], &number))
            fprintf(stream, " %*s ", (int)widths[i], row->items[i]);
        else
            write_centred(stream, row->items[i], widths[i] + 2);
    }
    fputs("|\n", stream);
}

void block_write_box(FILE *stream, const struct block *block)
{
    size_t count = blocks_width(block, 1), *widths = NEW(size_t, count);
    for (const struct texts *row = block->rows; row < block->rows + block->row_count; row++)
        for (size_t i = 0; i < row->count; i++)
            if (strlen(row->items[i]) > widths[i])
                widths[i] = strlen(row->items[i]);
    for (size_t i = 0; i < block->row_count; i++) {
        if (i < 2)
            write_rule(stream, widths, count);
        write_boxed_row(stream, &block->rows[i], widths);
    }
    write_rule(stream, widths, count);
    putc('\n', stream);
}

json_t *cell_to_json(const char *cell)
{
    uint64_t whole;
    double number;
    if (text_to_u64(cell, &whole) && whole <= INT64_MAX)
        return json_integer((json_int_t)whole);
    if (text_to_double(cell, &number))
        return json_real(number);
    return strcmp(cell, "-") == 0 ? json_null() : json_string(cell);
}

json_t *cells_to_json(const struct texts *row, size_t first)
{
    json_t *array = allocated(json_array());
    for (size_t i = first; i < row->count; i++)
        json_array_append_new(array, cell_to_json(row->items[i]));
    return array;
}

json_t *member_object(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return allocated(json_object_get(parent, key));
}

int write_json(FILE *stream, json_t *document)
{
    return dump_document(stream, document, JSON_INDENT(4) | JSON_REAL_PRECISION(15));
}
