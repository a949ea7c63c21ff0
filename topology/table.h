/* topo's tables. They are drawn as a report's are, but never broken to fit the line. */
#pragma once

#include <stdio.h>

#include "document/grid.h"

/* A title that starts with > aligns its column right. A column of only NULL cells is left out. */
struct grid *table_new(const char *const *titles, size_t count);
/* Takes a cell for each column. */
void table_add(struct grid *table, const char *const *cells);
/* After an empty line. */
void table_print(FILE *stream, struct grid *table);
