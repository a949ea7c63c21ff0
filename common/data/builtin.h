/* The CPU files, group files and event tables that are compiled into the library. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct builtin_file {
    const char *folder; /* "cpus", "groups" or "likwid"; NULL ends the table */
    const char *name;   /* without .txt */
    const char *text;
};

extern const struct builtin_file builtin_files[];

struct builtin_table {
    const char *name;      /* its folder in Linux, such as "x86/icelakex"; NULL ends the list */
    const char *cpus;      /* as in Linux's map file */
    const uint32_t *lines; /* where each starts in the text, in the order of names_compare() */
    size_t line_count;
};

/* In the order to try them. A table may stand several times, for other CPUs. */
extern const struct builtin_table builtin_tables[];
/* The lines of all tables, each once and with a zero byte at its end. */
extern const char builtin_table_text[];
extern const char builtin_table_origin[];
