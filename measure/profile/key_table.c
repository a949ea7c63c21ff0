#include "profile/key_table.h"

#include <stdlib.h>

#include "cli/message.h"

enum { FIRST_CAPACITY = 64 };

/* The slot that has the key, or else the free one in which it belongs. */
static uint32_t *slot_for(const struct key_table *table, uint64_t first, uint64_t second)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = first * odd;
    for (uint64_t i = (hash ^ hash >> 32 ^ second) * odd >> 32;; i++) {
        uint32_t *slot = &table->slots[i & (2 * table->capacity - 1)];
        const struct table_key *key = *slot ? key_table_at(table, *slot - 1) : NULL;
        if (!key || (key->first == first && key->second == second))
            return slot;
    }
}

static void grow(struct key_table *table)
{
    table->capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    table->items = allocated(reallocarray(table->items, table->capacity, table->item_size));
    free(table->slots);
    table->slots = allocated(calloc(2 * table->capacity, sizeof *table->slots));
    for (size_t i = 0; i < table->count; i++) {
        const struct table_key *key = key_table_at(table, i);
        *slot_for(table, key->first, key->second) = (uint32_t)i + 1;
    }
}

size_t key_table_find(const struct key_table *table, uint64_t first, uint64_t second)
{
    return table->count ? (size_t)*slot_for(table, first, second) - 1 : NO_INDEX;
}

size_t key_table_add(struct key_table *table, uint64_t first, uint64_t second)
{
    if (table->count == table->capacity)
        grow(table);
    uint32_t *slot = slot_for(table, first, second);
    if (!*slot) {
        struct table_key *key = memset(key_table_at(table, table->count), 0, table->item_size);
        *key = (struct table_key){first, second};
        *slot = (uint32_t)++table->count;
    }
    return *slot - 1;
}

void key_table_release(struct key_table *table)
{
    free(table->items);
    free(table->slots);
    *table = (struct key_table){.item_size = table->item_size};
}
