#include "regions/contents.h"

#include <stdlib.h>
#include <string.h>

#include <corewise/marker.h>

#include "support/error.h"

struct ledger_walk {
    struct arena *arena;
    const struct layout *layout;
    const char *bytes;
    size_t size;
    bool *claimed; /* for each place where a record can start */
    struct ledger_contents *contents;
    struct found_entry *visits;
    size_t visit_count;
};

/* No place can be claimed twice, which ends a list that leads back into itself. */
static const void *claim(struct ledger_walk *walk, uint32_t offset, size_t size)
{
    if (offset < sizeof(struct ledger) || offset % RECORD_ALIGNMENT || offset > walk->size ||
        size > walk->size - offset || walk->claimed[offset / RECORD_ALIGNMENT]) {
        walk->contents->damaged = true;
        return NULL;
    }
    walk->claimed[offset / RECORD_ALIGNMENT] = true;
    return walk->bytes + offset;
}

static int compare_threads(const void *left, const void *right)
{
    const struct ledger_thread *a = ((const struct found_thread *)left)->record;
    const struct ledger_thread *b = ((const struct found_thread *)right)->record;
    return ORDER_OF((uint64_t)a->process << 32 | a->age, (uint64_t)b->process << 32 | b->age);
}

static int find_threads(struct ledger_walk *walk)
{
    struct ledger_contents *contents = walk->contents;
    const struct ledger_thread *record;
    for (uint32_t offset = contents->header->threads;
         offset && (record = claim(walk, offset, thread_record_size(walk->layout)));
         offset = record->next) {
        struct found_thread *thread =
            ARENA_APPEND(walk->arena, contents->threads, contents->thread_count);
        if (!thread)
            return error_no_memory();
        thread->record = record;
    }
    if (contents->thread_count)
        qsort(contents->threads, contents->thread_count, sizeof *contents->threads,
              compare_threads);
    for (size_t i = 1; i < contents->thread_count; i++) {
        struct found_thread *thread = &contents->threads[i], *last = thread - 1;
        bool is_sibling = thread->record->process == last->record->process;
        thread->index = i;
        thread->process = last->process + !is_sibling;
        thread->number = is_sibling ? last->number + !last->record->is_remainder : 0;
    }
    return 0;
}

static int find_entries(struct ledger_walk *walk, struct found_thread thread)
{
    size_t size = entry_sums_offset(walk->layout, walk->layout->group_count);
    const struct ledger_entry *entry;
    for (uint32_t offset = thread.record->entries; offset && (entry = claim(walk, offset, size));
         offset = entry->next) {
        struct found_entry *visit = ARENA_APPEND(walk->arena, walk->visits, walk->visit_count);
        if (!visit)
            return error_no_memory();
        *visit = (struct found_entry){
            entry, thread,
            entry->samples ? claim(walk, entry->samples, samples_size(walk->layout)) : NULL};
    }
    return 0;
}

static int compare_visits(const void *left, const void *right)
{
    const struct found_entry *a = left, *b = right;
    int order = ORDER_OF(a->entry->region, b->entry->region);
    return order ? order : compare_threads(&a->thread, &b->thread);
}

static const struct ledger_region *claim_region(struct ledger_walk *walk, uint32_t offset)
{
    const struct ledger_region *record = claim(walk, offset, sizeof *record);
    if (!record)
        return NULL;
    size_t length = record->name_length, room = walk->size - offset - sizeof *record;
    if (length && length <= CW_REGION_NAME_MAX && length < room &&
        strnlen(record->name, length + 1) == length)
        return record;
    walk->contents->damaged = true;
    return NULL;
}

static int add_region(struct ledger_walk *walk, struct found_entry *visits, size_t count)
{
    struct ledger_contents *contents = walk->contents;
    const struct ledger_region *record = claim_region(walk, visits->entry->region);
    if (!record)
        return 0;
    struct found_region *region = ARENA_NEW(walk->arena, struct found_region, 1);
    struct found_region **slot =
        ARENA_APPEND(walk->arena, contents->regions, contents->region_count);
    if (!region || !slot)
        return error_no_memory();
    *region = (struct found_region){.record = record,
                                    .name = record->name,
                                    .origin = record->origin < ORIGIN_COUNT ? record->origin
                                                                            : ORIGIN_PROGRAM,
                                    .visits = visits,
                                    .visit_count = count,
                                    .first_tick = UINT64_MAX};
    if (record->units)
        region->units = claim(walk, record->units, units_record_size(walk->layout));
    for (size_t i = 0; i < count; i++)
        if (visits[i].entry->first_tick && visits[i].entry->first_tick < region->first_tick)
            region->first_tick = visits[i].entry->first_tick;
    *slot = region;
    return 0;
}

static int gather_regions(struct ledger_walk *walk)
{
    struct found_entry *visits = walk->visits;
    qsort(visits, walk->visit_count, sizeof *visits, compare_visits);
    for (size_t first = 0, end = 0; first < walk->visit_count; first = end) {
        while (end < walk->visit_count && visits[end].entry->region == visits[first].entry->region)
            end++;
        TRY(add_region(walk, visits + first, end - first));
    }
    return 0;
}

static int compare_to_record(const void *record, const void *element)
{
    return ORDER_OF((uintptr_t)record, (uintptr_t)(*(struct found_region *const *)element)->record);
}

static int compare_first_entries(const void *left, const void *right)
{
    const struct found_region *a = *(struct found_region *const *)left;
    const struct found_region *b = *(struct found_region *const *)right;
    int order = ORDER_OF(a->first_tick, b->first_tick);
    return order ? order : compare_to_record(a->record, right);
}

/* Workers enter a region with nothing open, so the first thread that has a parent decides. */
static void find_parent(struct ledger_walk *walk, struct found_region *region)
{
    const struct ledger_contents *contents = walk->contents;
    for (size_t i = 0; i < region->visit_count && !region->parent; i++) {
        uint32_t offset = region->visits[i].entry->parent;
        struct found_region **found =
            offset && offset < walk->size
                ? bsearch(walk->bytes + offset, contents->regions, contents->region_count,
                          sizeof *contents->regions, compare_to_record)
                : NULL;
        if (found && compare_first_entries(found, &region) < 0)
            region->parent = *found;
    }
}

int contents_find(struct arena *arena, const struct layout *layout, const void *bytes, size_t size,
                  struct ledger_contents *contents)
{
    static const struct ledger empty;
    bool has_header = size >= sizeof empty;
    *contents = (struct ledger_contents){.header = has_header ? bytes : &empty};
    contents->damaged = contents->header->version != LEDGER_VERSION;
    struct ledger_walk walk = {.arena = arena,
                               .layout = layout,
                               .bytes = bytes,
                               .size = size,
                               .claimed = ARENA_NEW(arena, bool, size / RECORD_ALIGNMENT + 1),
                               .contents = contents};
    if (!walk.claimed)
        return error_no_memory();
    TRY(find_threads(&walk));
    for (size_t i = 0; i < contents->thread_count; i++)
        TRY(find_entries(&walk, contents->threads[i]));
    if (walk.visit_count)
        TRY(gather_regions(&walk));
    for (size_t i = 0; i < contents->region_count; i++)
        find_parent(&walk, contents->regions[i]);
    if (contents->region_count)
        qsort(contents->regions, contents->region_count, sizeof *contents->regions,
              compare_first_entries);
    return 0;
}
