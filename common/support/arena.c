#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
};

/* Under the address sanitizer each object is a block of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 16 << 10 };
#endif

static void *take_from_new_block(struct arena *arena, size_t bytes)
{
    /* Most arenas hold little, and each page that is cleared costs a fault, so blocks start small.
     */
    size_t usual = arena->blocks ? 2 * arena->blocks->size : BLOCK_SIZE / 16;
    if (usual > BLOCK_SIZE)
        usual = BLOCK_SIZE;
    size_t size = bytes > BLOCK_SIZE / 4 || bytes > usual ? bytes : usual;
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    block->used = bytes;
    /* A block that is full from the start goes behind the one that still has room. */
    struct arena_block **link =
        size == bytes && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    size_t bytes = count * size;
    struct arena_block *block = arena->blocks;
    if (block) {
        size_t alignment = size == 1 ? 1 : alignof(max_align_t);
        size_t start = (block->used + alignment - 1) & ~(alignment - 1);
        if (start + bytes < block->size) {
            block->used = start + bytes;
            return block->bytes + start;
        }
    }
    return take_from_new_block(arena, bytes);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    length = strnlen(text, length);
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1, 1);
}

int arena_keep_text(struct arena *arena, const char **text)
{
    return !*text || (*text = arena_strdup(arena, *text)) ? 0 : error_no_memory();
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return NULL;
    char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_append(struct arena *arena, void *array_address, size_t *count, size_t size)
{
    unsigned char *items;
    memcpy(&items, array_address, sizeof items);
    /* The capacity is the next power of two, so it needs no field. */
    if ((*count & (*count - 1)) == 0) {
        unsigned char *larger = arena_alloc(arena, *count ? 2 * *count : 1, size);
        if (!larger)
            return NULL;
        if (*count)
            memcpy(larger, items, *count * size);
        items = larger;
        memcpy(array_address, &items, sizeof items);
    }
    return memset(items + (*count)++ * size, 0, size);
}

void arena_adopt(struct arena *to, struct arena *from)
{
    struct arena_block **end = &from->blocks;
    while (*end)
        end = &(*end)->next;
    *end = to->blocks;
    to->blocks = from->blocks;
    from->blocks = NULL;
}

void arena_release(struct arena *arena)
{
    /* The arena itself may live in one of its blocks. */
    struct arena_block *block = arena->blocks;
    arena->blocks = NULL;
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}
