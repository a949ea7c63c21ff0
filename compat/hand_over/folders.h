/* The layer's and the site's folders on a search path, for our libraries and programs alike. */
#pragma once

#include <stdbool.h>

/* Whether an entry of a list of folders, which ends at `end`, is the folder of this file. */
bool is_folder_of(const char *entry, const char *end, const char *file);

/* Whether it is the bin or lib of a layer, also that of another install. */
bool is_folder_of_layer(const char *entry, const char *end);

typedef bool folder_filter(const char *entry, const char *end, const char *context);

/*
 * Shortens the list in place, and tells whether any folder has left it. This and is_folder_of()
 * work before the C library is set up.
 */
bool remove_folders(char *list, folder_filter *is_unwanted, const char *context);

/* Whether it is the bin or lib of a LIKWID whose access daemon may reach the registers. */
bool has_daemon_beside(const char *entry, const char *end);
