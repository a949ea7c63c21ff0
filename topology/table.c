#include "table.h"

#include <limits.h>

#include "cli/message.h"
#include "document/text.h"

struct grid *table_new(const char *const *titles, size_t count)
{
    struct grid *table = NEW(struct grid, 1);
    *table = (struct grid){.columns = NEW(struct grid_column, count), .column_count = count};
    for (size_t i = 0; i < count; i++) {
        bool is_text = *titles[i] != '>';
        table->columns[i] = (struct grid_column){titles[i] + !is_text, .is_text = is_text};
    }
    return table;
}

void table_add(struct grid *table, const char *const *cells)
{
    struct grid_row *row = APPEND(table->rows, table->row_count);
    row->cells = NEW(struct grid_cell, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        row->cells[i].text = cells[i];
}

static void describe(struct document *document, const void *table)
{
    document_add(document, (struct document_block){BLOCK_GRID, .grid = (struct grid *)table});
}

void table_print(FILE *stream, struct grid *table)
{
    struct document document = {.width = INT_MAX, .has_colour = wants_colour(stream)};
    or_die(document_write(&document, describe, table, draw_text, stream));
}
