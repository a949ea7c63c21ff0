/* A result as CSV, one value a row. */
#pragma once

#include <stdio.h>

#include "results/sheet.h"

/* The columns that all rows of a sheet share. NULL, or -1 for the rank, leaves one empty. */
struct csv_place {
    const char *host;
    int rank;
    const char *region, *group;
    const double *time;
    const char *label; /* starts each note: which of several runs this is */
    const char *note;  /* ends the note of each value that has a number */
};

void result_csv_header(FILE *stream);
/* One row, or none for a value that does not exist. Of the line it takes kind, name and unit. */
void result_csv_value(FILE *stream, const struct csv_place *place, const char *scope,
                      const struct sheet_line *line, const struct value *value);
int result_csv_section(FILE *stream, const struct run *run, const struct section *section);
/* The same, with the run's number in each note if it is one of several. */
int result_csv_sample(FILE *stream, const struct run *run, const struct section *section,
                      bool is_repeated);
