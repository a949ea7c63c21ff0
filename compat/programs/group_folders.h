/*
 * Where LIKWID's users keep groups beside ours: under the path that they configured, which comes
 * first, and with the site's own LIKWID, which comes last. Each has a folder for each kind of CPU.
 */
#pragma once

#include "events/catalog.h"
#include "events/group_file.h"

/* The groupPath of likwid.cfg, or NULL. */
const char *configured_group_path(struct arena *arena);

/* Makes the name of a group in one of those folders its file's path. `configured` may be NULL. */
int group_locate(struct catalog *catalog, struct arena *arena, const char *configured,
                 const char **text);

/* Whether LIKWID itself would know this group's name, or these events by their form. */
bool group_is_likwids(const struct catalog *catalog, struct arena *arena, const char *text);

struct group_files {
    struct group_file *items;
    size_t count;
    const char **complaints; /* about the files that are left out, since they cannot be read */
    size_t complaint_count;
};

/* Each adds the groups whose names are not in the list yet. A folder may be NULL or absent. */
int groups_add_folder(struct catalog *catalog, struct arena *arena, const char *folder,
                      struct group_files *groups);
int groups_add_all(struct catalog *catalog, struct arena *arena, const char *configured,
                   struct group_files *groups);
