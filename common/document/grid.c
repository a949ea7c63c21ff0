#include "document/grid.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "document/words.h"
#include "support/error.h"
#include "support/status.h"

enum { MOST_DIGITS = 6 };

static bool is_blank(const struct grid_cell *cell)
{
    return !cell->text && !cell->value.status;
}

/* What the smallest fraction in a column needs; -1 if all its numbers are whole. */
static int decimals_needed(const struct grid *grid, size_t column)
{
    int decimals = -1;
    for (size_t i = 0; i < grid->row_count; i++) {
        const struct grid_cell *cell = &grid->rows[i].cells[column];
        if (!cell->text)
            decimals = MAX(decimals, value_decimals(&cell->value));
    }
    return decimals;
}

/* A large number does not take all the decimals that a small one in its column needs. */
static int decimals_within_digits(const struct value *value, int decimals)
{
    double room = MOST_DIGITS - 1 - floor(log10(fabs(value->number)));
    return status_has_number(value->status) && room < decimals ? (int)fmax(room, 0) : decimals;
}

static int word_column(struct arena *arena, struct grid *grid, size_t column)
{
    int decimals = grid->columns[column].decimals;
    bool has_point = decimals > 0 && decimals_needed(grid, column) >= 0;
    for (size_t i = 0; i < grid->row_count; i++) {
        struct grid_cell *cell = &grid->rows[i].cells[column];
        if (cell->text || is_blank(cell))
            continue;
        int own = grid->is_timeline ? decimals : decimals_within_digits(&cell->value, decimals);
        if (!(cell->text = value_words(arena, &cell->value, own)))
            return error_no_memory();
        if (!status_has_number(cell->value.status))
            cell->style = CELL_DOUBTFUL;
        else if (has_point && !grid->is_timeline && !strchr(cell->text, '.'))
            cell->padding = 1 + (unsigned)decimals;
        else if (has_point && own > 0)
            cell->padding = (unsigned)(decimals - own);
    }
    return 0;
}

static void drop_blank_rows(struct grid *grid)
{
    size_t kept = 0;
    for (size_t i = 0; i < grid->row_count; i++) {
        bool is_used = false;
        for (size_t column = 0; column < grid->column_count; column++)
            is_used |= !is_blank(&grid->rows[i].cells[column]);
        if (is_used || grid->is_timeline)
            grid->rows[kept++] = grid->rows[i];
    }
    grid->row_count = kept;
}

static void drop_blank_columns(struct grid *grid)
{
    size_t kept = 0;
    bool starts_block = false;
    for (size_t column = 0; column < grid->column_count; column++) {
        bool is_used = grid->is_timeline;
        for (size_t i = 0; i < grid->row_count; i++) {
            is_used |= !is_blank(&grid->rows[i].cells[column]);
            grid->rows[i].cells[kept] = grid->rows[i].cells[column];
        }
        /* A dropped column hands its break on to the next. */
        starts_block |= grid->columns[column].starts_block;
        grid->columns[kept] = grid->columns[column];
        grid->columns[kept].starts_block = starts_block;
        starts_block &= !is_used;
        kept += is_used;
    }
    grid->column_count = kept;
}

int grid_finish(struct arena *arena, struct grid *grid)
{
    drop_blank_rows(grid);
    drop_blank_columns(grid);
    int common = -1;
    for (size_t i = 0; grid->has_like_columns && i < grid->column_count; i++)
        common = MAX(common, decimals_needed(grid, i));
    for (size_t i = 0; i < grid->column_count; i++) {
        if (grid->columns[i].decimals < 0)
            grid->columns[i].decimals = MAX(common, decimals_needed(grid, i));
        TRY(word_column(arena, grid, i));
    }
    return 0;
}
