/* Reads perf's JSON files, both at run time and to make the built-in tables. */
#pragma once

#include <jansson.h>

#include "events/table.h"
#include "support/arena.h"

/* Zeroed but for the arena and the folder at first. */
struct json_reader {
    struct arena *arena;
    const char *architecture; /* the folder with the entries that ArchStdEvent names, or NULL */
    json_t *standard;         /* those entries by their names in lower case, once one is needed */
};

/* Adds the events and metrics of one file, whose path must last. A failure adds none. */
int table_add_json(struct json_reader *reader, const char *path, const char *text,
                   struct table *table);
void json_reader_release(struct json_reader *reader);

struct table_file {
    const char *path;
    char *text;
};

/* Reads the text of each JSON file in a folder. */
int table_files_read(struct arena *arena, const char *folder, struct table_file **files,
                     size_t *count);
