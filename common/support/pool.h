/* Keeps one copy of things that very many owners have alike, such as the names in a job's ranks. */
#pragma once

#include "support/arena.h"

/* Set the arena, which holds the copies and the pool itself, and zero the rest. */
struct pool {
    struct arena *arena;
    struct pool_entry *entries;
    size_t count, capacity;
};

/* The copy of those bytes, which nobody may change; NULL when memory runs out. */
const void *pool_share(struct pool *pool, const void *bytes, size_t size);
/* Replaces a text, which may be NULL, by its copy. */
int pool_share_text(struct pool *pool, const char **text);
