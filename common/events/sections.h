/* Parses the layout of keywords and lines that CPU files and group files share with LIKWID's. */
#pragma once

#include "events/data_files.h"

enum { SECTIONS_MOST_BYTES = 1 << 20, SECTIONS_MOST_LINES = 20000 };

struct line {
    char *text; /* trimmed; lives in the arena, and may be cut in place */
    const char *path;
    unsigned number;
};

typedef int line_reader(void *context, struct line *line);

/* A reader for lines that are of no interest. */
line_reader line_pass_over;

struct keyword {
    const char *name;    /* NULL ends a table */
    line_reader *header; /* gets the rest of the keyword's own line; NULL if there must be none */
    line_reader *row;    /* gets each line of the section; NULL if it has none */
    line_reader *detail; /* gets the indented lines; without it they are rows */
};

/*
 * Hands each line to its reader, and puts file and line before the message of one that fails.
 * `long_text` becomes what follows LONG, if there is such a line. Meanwhile the file is open in
 * `lineage`.
 */
int sections_read(struct arena *arena, struct lineage *lineage, const struct data_file *file,
                  const struct keyword *keywords, void *context, const char **long_text);
