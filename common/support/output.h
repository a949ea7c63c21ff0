/*
 * Where a report goes. A file is checked when it is named, long before there is anything to put
 * in it, and is replaced in one step, so readers see the old report or the new one, whole.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "support/arena.h"

enum output_format {
    FORMAT_TEXT = 1 << 0,
    FORMAT_CSV = 1 << 1,
    FORMAT_JSON = 1 << 2,
    FORMAT_XML = 1 << 3,
    FORMAT_SVG = 1 << 4,
    FORMAT_HTML = 1 << 5,
    FORMAT_MARKDOWN = 1 << 6,
    FORMAT_FOLDED = 1 << 7, /* call stacks, one a line, as flame graph tools read them */
    FORMAT_PROMETHEUS = 1 << 8,
    FORMAT_LINE_PROTOCOL = 1 << 9, /* InfluxDB's */
};

struct output {
    enum output_format format;
    const char *path; /* NULL for `stream` */
    FILE *stream;
};

/* Draws a report on the stream and returns 0 or -errno. Write errors are the caller's to find. */
typedef int output_writer(FILE *stream, enum output_format format, const void *context);

/* The format that a file name's suffix asks for, or 0. */
enum output_format output_format_of(const char *path);
/* The usual suffix of a format, such as ".csv". */
const char *output_suffix(enum output_format format);

/* Replaces %h (host), %p (process), %j (job), %r (rank) and %% in a file name. */
int output_expand(struct arena *arena, const char *pattern, const char **path);

/* Devices, pipes and open descriptors such as /dev/stdout are written to, never replaced. */
bool output_is_special(const char *path);

/* Fails unless the file can be written, and is no live output. Leaves no trace. */
int output_check(const char *path);

/* Calls the writer and stores what it wrote. On failure an older file is left as it was. */
int output_write(const struct output *output, output_writer *writer, const void *context);

/*
 * The same for a file that is replaced all the time. Its name is resolved and checked only at first
 * and after a failure, and is kept in `*draft`, which starts as NULL and which the caller frees.
 */
struct draft;
int output_rewrite(const struct output *output, struct draft **draft, output_writer *writer,
                   const void *context);

/* Removes what killed writers left in a folder. Those that still write there fail. */
void output_remove_drafts(const char *folder);

/* A report that grows while others watch, and so is written in place. */
struct live_output {
    const struct output *output;
    FILE *stream; /* to write to, once it has begun */
    bool is_file, is_new, has_begun;
};

/* Keeps other reports out of the file, or fails if one is there. Its content stays for now. */
int live_output_claim(struct live_output *live, const struct output *output);
/* Empties the file, unless it is of lines that each have their time, and are added to. */
int live_output_begin(struct live_output *live);
/* Goes on in the file that has the name now. Gives 1 if that is empty. On failure nothing changes.
 */
int live_output_reopen(struct live_output *live);
/* Fails if anything was lost. If it never began, the file is as it was before the claim. */
int live_output_close(struct live_output *live);
