#include "support/pool.h"

#include <stdint.h>

struct pool_entry {
    const void *bytes;
    uint32_t size, hash;
};

/* FNV-1a, a word at a time. */
static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = 0xCBF29CE484222325, word;
    for (size_t done = 0; done < size; done += sizeof word) {
        word = 0;
        memcpy(&word, bytes + done, size - done < sizeof word ? size - done : sizeof word);
        hash = (hash ^ word) * 0x100000001B3;
        hash ^= hash >> 29;
    }
    return (uint32_t)((hash * 0x100000001B3) >> 24);
}

/* The entry that is like the wanted one, or the free one where it belongs. */
static struct pool_entry *find_place(const struct pool *pool, struct pool_entry wanted)
{
    for (size_t i = wanted.hash;; i++) {
        struct pool_entry *entry = &pool->entries[i & (pool->capacity - 1)];
        if (!entry->bytes || (entry->hash == wanted.hash && entry->size == wanted.size &&
                              memcmp(entry->bytes, wanted.bytes, wanted.size) == 0))
            return entry;
    }
}

static int grow(struct pool *pool)
{
    struct pool larger = *pool;
    larger.capacity = pool->capacity ? 2 * pool->capacity : 64;
    if (!(larger.entries = ARENA_NEW(pool->arena, struct pool_entry, larger.capacity)))
        return error_no_memory();
    for (size_t i = 0; i < pool->capacity; i++)
        if (pool->entries[i].bytes)
            *find_place(&larger, pool->entries[i]) = pool->entries[i];
    *pool = larger;
    return 0;
}

const void *pool_share(struct pool *pool, const void *bytes, size_t size)
{
    if (size > UINT32_MAX || (2 * pool->count >= pool->capacity && grow(pool) < 0))
        return NULL;
    struct pool_entry wanted = {bytes, (uint32_t)size, hash_bytes(bytes, size)};
    struct pool_entry *entry = find_place(pool, wanted);
    if (!entry->bytes) {
        *entry = wanted;
        entry->bytes = arena_copy(pool->arena, bytes, 1, size);
        pool->count++;
    }
    return entry->bytes;
}

int pool_share_text(struct pool *pool, const char **text)
{
    return !*text || (*text = pool_share(pool, *text, strlen(*text) + 1)) ? 0 : error_no_memory();
}
