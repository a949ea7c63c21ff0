#include "profile/rings.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/message.h"

/* A sample's time follows its id, address and task. That of another record comes before its id. */
enum { SAMPLE_TIME_OFFSET = 32, TIME_FROM_END = 16, SMALLEST_RECORD = 32 };

struct waiting_record {
    uint64_t ns, position;
    const struct ring *ring;
};

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

static void unmap(struct rings *rings)
{
    for (struct ring *ring = rings->items; ring < rings->items + rings->count; ring++) {
        if (ring->page)
            munmap(ring->page, page_size() + rings->size);
        ring->page = NULL;
    }
}

static bool try_size(struct rings *rings, size_t size)
{
    unmap(rings);
    rings->size = size;
    for (struct ring *ring = rings->items; ring < rings->items + rings->count; ring++) {
        void *page =
            mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->owner, 0);
        if (page == MAP_FAILED)
            return false;
        ring->page = page;
    }
    return true;
}

int rings_map(struct rings *rings, size_t most, size_t least)
{
    size_t size = page_size();
    while (2 * size <= most || size < least)
        size *= 2;
    for (; size >= least && size >= page_size(); size /= 2)
        if (try_size(rings, size))
            return 0;
    int result = error_from_errno("cannot lock memory for the samples");
    unmap(rings);
    return result;
}

void rings_release(struct rings *rings)
{
    unmap(rings);
    free(rings->waiting);
    *rings = (struct rings){0};
}

/* Records are multiples of 8 bytes long, so no word of one is split by the ring's end. */
static const void *word_at(const struct rings *rings, const struct ring *ring, uint64_t position)
{
    return (const char *)ring->page + page_size() + (position & (rings->size - 1));
}

/* Lists the ring's records up to a time, and moves its tail past them. Gives the latest time. */
static uint64_t list_records(struct rings *rings, struct ring *ring, uint64_t until_ns,
                             size_t *count)
{
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE), latest_ns = 0;
    uint64_t used = head - ring->page->data_tail;
    while (ring->tail < head) {
        const struct perf_event_header *record = word_at(rings, ring, ring->tail);
        uint64_t size = record->size < SMALLEST_RECORD ? head - ring->tail : record->size;
        uint64_t offset =
            record->type == PERF_RECORD_SAMPLE ? SAMPLE_TIME_OFFSET : size - TIME_FROM_END;
        uint64_t ns = *(const uint64_t *)word_at(rings, ring, ring->tail + offset);
        if (ns > until_ns)
            break;
        if (*count == rings->room) {
            rings->room = 2 * rings->room + 256;
            rings->waiting =
                allocated(reallocarray(rings->waiting, rings->room, sizeof *rings->waiting));
        }
        if (size == record->size)
            rings->waiting[(*count)++] = (struct waiting_record){ns, ring->tail, ring};
        rings->were_full |= used + size >= rings->size;
        latest_ns = ns > latest_ns ? ns : latest_ns;
        ring->tail += size;
    }
    return latest_ns;
}

static int by_time(const void *a, const void *b)
{
    const struct waiting_record *x = a, *y = b;
    return x->ns != y->ns ? ORDER_OF(x->ns, y->ns) : ORDER_OF(x->position, y->position);
}

static const struct perf_event_header *in_one_piece(const struct rings *rings,
                                                    const struct waiting_record *waiting)
{
    static uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const struct perf_event_header *record = word_at(rings, waiting->ring, waiting->position);
    size_t before_end = rings->size - (waiting->position & (rings->size - 1));
    if (record->size <= before_end)
        return record;
    memcpy(joined, record, before_end);
    memcpy((char *)joined + before_end, word_at(rings, waiting->ring, 0),
           record->size - before_end);
    return (const struct perf_event_header *)joined;
}

/*
 * A sample needs the mapping or fork that led to it, which may be in a ring that we had looked at
 * just before it came. But it was written before the sample, so a second look is sure to find it.
 */
void rings_drain(struct rings *rings, record_reader *read, void *context)
{
    struct ring *end = rings->items + rings->count;
    uint64_t until_ns = 0;
    size_t count = 0;
    for (struct ring *ring = rings->items; ring < end; ring++) {
        uint64_t ns = list_records(rings, ring, UINT64_MAX, &count);
        until_ns = ns > until_ns ? ns : until_ns;
    }
    if (!count)
        return;
    for (struct ring *ring = rings->items; ring < end; ring++)
        list_records(rings, ring, until_ns, &count);
    qsort(rings->waiting, count, sizeof *rings->waiting, by_time);
    for (size_t i = 0; i < count; i++)
        read(context, in_one_piece(rings, &rings->waiting[i]), rings->waiting[i].ring->cpu);
    for (struct ring *ring = rings->items; ring < end; ring++)
        __atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
