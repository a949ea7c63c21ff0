/* Loads the site's own liblikwid or libpapi, or gives NULL. The C library must be set up. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* The library of that soname that `client` would have got without the layer. */
void *open_site_library(const struct link_map *client, const char *soname);

/* The same for the first client, for use beside ours: its calls of its own functions stay in it. */
void *open_site_library_apart(void);

/* The first such file that was there and could not be loaded, and why; or NULL. */
const char *site_library_failure(void);

/* Whether `client` was built for us, and so would get this library without the layer too. */
bool names_our_folder(const struct link_map *client);

/* The liblikwid that the site's `likwid-perfctr -m` has loaded, if that measures this program. */
void *open_perfctr_library(void);
