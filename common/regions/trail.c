#include "regions/trail.h"

#include <sys/param.h>
#include <unistd.h>

#include <corewise/marker.h>

enum { TRAIL_STEPS = 1 << 14, MOST_TRAILS = LEDGER_CAPACITY / TRAIL_STEPS };

struct trail {
    uint32_t next;
    pid_t thread;
    uint64_t count; /* of all steps so far */
    struct trail_step {
        uint64_t ns;
        uint32_t region;
    } steps[TRAIL_STEPS];
};

static struct trail *add_trail(struct ledger *ledger, pid_t thread, size_t size)
{
    struct trail *trail = ledger_allocate(ledger, size);
    if (trail) {
        trail->thread = thread;
        ledger_link(ledger, &ledger->trails, &trail->next);
    }
    return trail;
}

struct trail *trail_new(struct ledger *ledger)
{
    return LOAD(ledger->trails) ? add_trail(ledger, gettid(), sizeof(struct trail)) : NULL;
}

void trail_add(struct trail *trail, uint32_t region)
{
    struct trail_step *step = &trail->steps[trail->count % TRAIL_STEPS];
    STORE(step->ns, clock_now_ns());
    STORE(step->region, region);
    __atomic_store_n(&trail->count, trail->count + 1, __ATOMIC_RELEASE);
}

/* The list starts with the head of a trail of no thread, so that it is not empty. */
int trails_request(const struct ledger_map *map)
{
    return add_trail(map->ledger, 0, offsetof(struct trail, steps)) ? 0 : -ENOSPC;
}

static const void *record_at(const struct ledger_map *map, uint32_t offset, size_t size)
{
    bool is_sound = offset && offset % RECORD_ALIGNMENT == 0 && offset + size <= map->size;
    return is_sound ? ledger_at(map->ledger, offset) : NULL;
}

/* New trails come first, so only those that were added since the last search are looked at. */
static const struct trail *find_trail(const struct ledger_map *map, struct trail_search *search,
                                      pid_t thread)
{
    uint32_t newest = __atomic_load_n(&map->ledger->trails, __ATOMIC_ACQUIRE), offset = newest;
    const struct trail *trail;
    for (size_t i = 0; i < MOST_TRAILS && offset != search->newest &&
                       (trail = record_at(map, offset, sizeof *trail));
         i++, offset = LOAD(trail->next)) {
        if (LOAD(trail->thread) == thread) {
            search->found = offset;
            break;
        }
    }
    search->newest = newest;
    return record_at(map, search->found, sizeof *trail);
}

uint32_t trail_region_at(const struct ledger_map *map, struct trail_search *search, pid_t thread,
                         uint64_t ns)
{
    const struct trail *trail = find_trail(map, search, thread);
    if (!trail)
        return 0;
    uint64_t end = __atomic_load_n(&trail->count, __ATOMIC_ACQUIRE);
    /* The thread goes on writing, so its oldest steps are left alone. */
    uint64_t first = growth(TRAIL_STEPS - TRAIL_STEPS / 8, end), later = first;
    while (later < end) {
        uint64_t middle = later + (end - later) / 2;
        if (LOAD(trail->steps[middle % TRAIL_STEPS].ns) <= ns)
            later = middle + 1;
        else
            end = middle;
    }
    if (later == first)
        return first ? REGION_FORGOTTEN : 0;
    uint32_t region =
        __atomic_load_n(&trail->steps[(later - 1) % TRAIL_STEPS].region, __ATOMIC_ACQUIRE);
    if (LOAD(trail->count) - first >= TRAIL_STEPS)
        return REGION_FORGOTTEN;
    return record_at(map, region, sizeof(struct ledger_region)) ? region : 0;
}

bool trail_region_is_shared(const struct ledger_map *map, uint32_t region)
{
    const struct ledger_region *record = record_at(map, region, sizeof *record);
    return record && LOAD(record->kind) == REGION_OF_PROCESS;
}

const char *trail_region_name(struct arena *arena, const struct ledger_map *map, uint32_t region)
{
    const struct ledger_region *record = ledger_at(map->ledger, region);
    size_t room = MIN(CW_REGION_NAME_MAX, map->size - region - sizeof *record);
    return arena_strndup(arena, record->name, strnlen(record->name, room));
}
