/* Items that are found by two numbers, and counted from 0 in order of first use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each item starts with its key. */
struct table_key {
    uint64_t first, second;
};

/* Set the size, and zero the rest. */
struct key_table {
    size_t item_size;
    size_t count, capacity;
    char *items;
    uint32_t *slots; /* twice the capacity; each is an index plus 1, or 0 */
};

/* The item's index, or NO_INDEX. */
size_t key_table_find(const struct key_table *table, uint64_t first, uint64_t second);
/* The same, but a missing item is added, zeroed. That may move the others. */
size_t key_table_add(struct key_table *table, uint64_t first, uint64_t second);
void key_table_release(struct key_table *table);

static inline void *key_table_at(const struct key_table *table, size_t index)
{
    return table->items + index * table->item_size;
}

static inline void *key_table_get(struct key_table *table, uint64_t first, uint64_t second)
{
    return key_table_at(table, key_table_add(table, first, second));
}
