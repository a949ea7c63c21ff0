/* A group as its file has it, before it meets a CPU. docs/cpu-files.md has the format. */
#pragma once

#include "events/data_files.h"
#include "events/group.h"

struct labelled_event {
    const char *label; /* in LIKWID's files, a counter with its options */
    const char *event;
    const char *path;
    unsigned line;
};

struct metric_line {
    const char *name, *formula, *note;
    bool optional;
    const char *path;
    unsigned line;
    bool is_last_word; /* the line has no equals sign, so its last word was taken for the formula */
    struct tree_place share;
};

struct group_file {
    const char *name, *path;
    const char *summary, *description; /* or NULL */
    bool needs_no_smt;
    struct labelled_event *events;
    size_t event_count;
    struct metric_line *metrics; /* lines of one name are alternatives */
    size_t metric_count;
};

/* `files` are the groups that the file may extend. */
int group_file_read(struct arena *arena, const struct data_files *files,
                    const struct data_file *origin, struct group_file *file);
