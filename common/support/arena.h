/*
 * Memory that is released all at once. Machines, plans and results each own an arena, so the
 * code that builds them has nothing to undo on failure. A zeroed arena is empty and ready.
 * Each function returns NULL when memory runs out.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "support/error.h"

struct arena {
    struct arena_block *blocks;
};

/* Zeroed room for count elements; not NULL for a count of 0. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Replaces a text, unless it is NULL, with a copy. Gives 0, or fails as a library call does. */
int arena_keep_text(struct arena *arena, const char **text);
/* Hands all that `from` holds to `to`; pointers into it stay valid. */
void arena_adopt(struct arena *to, struct arena *from);
/* Frees everything and leaves the arena empty. */
void arena_release(struct arena *arena);

void *arena_append(struct arena *arena, void *array_address, size_t *count, size_t size);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/*
 * Adds a zeroed element to an array that began as NULL and 0 and only ever grew this way, and
 * gives its address. The array may move, so older element addresses go stale.
 */
#define ARENA_APPEND(arena, array, count)                                                          \
    ((__typeof__(array))arena_append(arena, &(array), &(count), sizeof *(array)))

/* The same with the element's value. Gives 0, or fails as any call of the library does. */
#define ARENA_PUSH(arena, array, count, ...)                                                       \
    arena_push(arena, &(array), &(count), (__typeof__(*(array))[]){__VA_ARGS__}, sizeof *(array))

static inline int arena_push(struct arena *arena, void *array_address, size_t *count,
                             const void *item, size_t size)
{
    void *slot = arena_append(arena, array_address, count, size);
    if (!slot)
        return error_no_memory();
    memcpy(slot, item, size);
    return 0;
}
