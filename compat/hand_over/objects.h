/*
 * Reads the dynamic sections of the program and its libraries. Nothing here calls the C library, so
 * it works while the loader is still binding them.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *pointer_to(uintptr_t address);
size_t length_of(const char *text);
/* What follows the prefix, or NULL if the text does not start with it. */
const char *after_prefix(const char *text, const char *prefix);

/* The library that this code is in; NULL if dlmopen() has loaded it. */
const struct link_map *own_object(void);
const char *object_soname(const struct link_map *object);
bool object_needs(const struct link_map *object, const char *soname);

/* That library's own, which neither a preloaded one nor the program's copy stands in front of. */
void *symbol_in(const char *soname, const char *name);

/*
 * The next place where the object looks up a function that it defines itself, and whose name has
 * that prefix. `position` starts at 0.
 */
void **next_own_call(const struct link_map *object, const char *prefix, size_t *position,
                     void **function);

typedef bool name_filter(const char *name);

/* The first such symbol that the object takes from another, or NULL. */
const char *first_import(const struct link_map *object, name_filter *matters);

/*
 * The next symbol, not a weak one, that the object binds and that no other up to `last` defines.
 * `position` starts at 0, and `matters` may be NULL. Lazy ones are the functions that the object
 * leaves unbound until their first call.
 */
const char *next_unresolved(const struct link_map *object, const struct link_map *last,
                            bool with_lazy, name_filter *matters, size_t *position);
