/*
 * Command lines over getopt_long. One table describes a set of options and drives parsing,
 * conflict checks and --help. A feature owns its table; a tool lists the tables that it takes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* By the type of the field that an option fills. */
enum option_kind {
    OPTION_FLAG,       /* bool */
    OPTION_TEXT,       /* const char * */
    OPTION_MAYBE_TEXT, /* const char *; empty unless the value follows a '=' */
    OPTION_TEXTS,      /* struct texts; may be repeated */
    OPTION_COUNT,      /* unsigned, at least 1 unless it `takes_zero` */
    OPTION_DURATION,   /* uint64_t nanoseconds, typed with a unit: 2s, 10ms */
};

struct texts {
    const char **items;
    size_t count;
};

struct option_spec {
    const char *name; /* NULL ends a table */
    char letter;
    bool program_free; /* no program follows, so later options may come after plain words */
    bool takes_zero;   /* a count may be 0, which is as if it were not given */
    bool is_command;   /* its value is a command line, and so needs quotes */
    enum option_kind kind;
    size_t offset;        /* of the field in the table's values */
    const char *argument; /* its name in --help */
    const char *help;     /* NULL for one that only our own programs give */
    const char *excludes; /* long names, separated by blanks, that cannot go with this one */
    const char *needs;    /* long names of which one must go with it */
};

struct option_table {
    const char *title;
    const struct option_spec *specs;
    void *values;
    bool long_only; /* the letters mean something else in this tool */
};

struct command_line {
    const char *usage;                 /* the top of --help */
    const char *epilogue;              /* its end: examples */
    const struct option_table *tables; /* ended by one without specs */
    const char *summary;               /* for -h, where --help is longer than a screen */
    const char *version;               /* the line for --version, if not the usual one */
    bool lenient; /* long names take one dash too, and of a repeated option the last holds */
};

/*
 * Fills the tables' values and returns the index of the first plain word; all from there on are
 * plain. Answers --help and --version itself, and ends the tool on a usage error.
 */
int options_parse(const struct command_line *line, int argc, char **argv);

/*
 * Adds the options that were parsed, as "--name=value" words that mean the same to another start of
 * the tool. `without` has the long names to leave out, separated by blanks.
 */
void options_repeat(struct texts *words, const char *without);

/* Adds the words that would give a table these values. It has no durations or optional values. */
void options_spell(struct texts *words, const struct option_spec *specs, const void *values,
                   const char *without);

/* The long names of a table, separated by blanks. */
const char *options_names(const struct option_spec *specs);

/* Ends the tool if `text` is NULL, as it is when memory has run out. */
void texts_add(struct texts *texts, const char *text);

/* Says that the word `next` may be part of the `command` that the option `name` was given. */
const char *options_quoting_hint(const char *name, const char *command, const char *next);
