/*
 * Reads the dynamic sections of the program and its libraries. Nothing here calls the C library, so
 * it works while the loader is still binding them.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

size_t length_of(const char *text);
/* What follows the prefix, or NULL if the text does not start with it. */
const char *after_prefix(const char *text, const char *prefix);

/* The library that this code is in; NULL if dlmopen() has loaded it. */
const struct link_map *own_object(void);
const char *object_soname(const struct link_map *object);
bool object_needs(const struct link_map *object, const char *soname);

/* The C library's own function, which a preloaded library cannot stand in front of. */
void *libc_function(const char *name);

/*
 * The next symbol, not a weak one, that the object binds to another's. `position` starts at 0. Lazy
 * ones are the functions that the object leaves unbound until their first call.
 */
const char *next_import(const struct link_map *object, bool with_lazy, size_t *position);
bool is_defined_elsewhere(const struct link_map *object, const char *name);
