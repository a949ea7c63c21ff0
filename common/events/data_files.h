/* Finds CPU and group files: the user's, and those compiled in. */
#pragma once

#include <stdbool.h>

#include "support/arena.h"

struct data_file {
    const char *name; /* the file's name without .txt */
    const char *path; /* for messages; of a built-in file, such as "cpus/generic.txt" */
    const char *text; /* NULL unless built in */
};

/* In order of precedence; a name may repeat. */
struct data_files {
    struct data_file *items;
    size_t count;
};

/* Where the user's own files may be: the folders on COREWISE_PATH, and then the XDG folder. */
int data_folders(struct arena *arena, const char ***folders, size_t *count);
/* Adds all files of a kind, "cpus" or "groups": the user's, and then those built in. */
int data_files_add_kind(struct arena *arena, const char *kind, struct data_files *files);
/* Adds the groups that the user keeps for LIKWID on that architecture. */
int data_files_add_likwid(struct arena *arena, const char *architecture, struct data_files *files);

/* The first file of that name in any letter case, or NULL. */
const struct data_file *data_file_named(const struct data_files *files, const char *name);
/* Describes a file that the user named by its path. */
int data_file_at(struct arena *arena, const char *path, struct data_file *file);

/* The files that a chain of EXTENDS lines has led to. */
struct lineage {
    struct ancestor {
        const struct data_file *file;
        bool open;
    } files[64];
    size_t count;
};

/*
 * The file that an EXTENDS line means, or NULL if it was read before. A user's file that extends
 * its own name gets the next file of that name, usually the built-in one.
 */
int lineage_find(const struct lineage *lineage, const struct data_files *files, const char *name,
                 const struct data_file **file);
