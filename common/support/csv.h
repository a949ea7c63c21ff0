/* Writes CSV that is safe to open in a spreadsheet. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/*
 * Writes one row; a NULL cell is empty. A cell that a spreadsheet would run as a formula gets a
 * leading apostrophe, unless it is a plain number or a lone dash.
 */
void csv_write_row(FILE *stream, const char *const *cells, size_t count);
