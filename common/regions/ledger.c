#include "regions/ledger.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

static size_t round_up(size_t size)
{
    return (size + RECORD_ALIGNMENT - 1) & ~(size_t)(RECORD_ALIGNMENT - 1);
}

/* Only pages in use cost memory, but limits on address space and file size count them all. */
static size_t capacity_within_limits(void)
{
    size_t capacity = LEDGER_CAPACITY;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 16 < capacity)
        capacity = limit.rlim_cur / 16;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < capacity)
        capacity = limit.rlim_cur;
    return capacity & ~(size_t)(RECORD_ALIGNMENT - 1);
}

static int map_all(int descriptor, struct ledger_map *map)
{
    struct stat status;
    void *memory = MAP_FAILED;
    if (fstat(descriptor, &status) == 0)
        memory =
            mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        return error_from_errno("cannot map the memory for regions");
    madvise(memory, (size_t)status.st_size, MADV_DONTDUMP);
    *map = (struct ledger_map){memory, (size_t)status.st_size};
    return 0;
}

static int size_and_map(int descriptor, size_t capacity, struct ledger_map *map)
{
    /* A program that could shrink it would end its readers with SIGBUS. */
    if (fchmod(descriptor, 0600) < 0 || ftruncate(descriptor, (off_t)capacity) < 0 ||
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return error_from_errno("cannot set up the memory for regions");
    return map_all(descriptor, map);
}

int ledger_create(const char *briefing, struct ledger_map *map)
{
    size_t capacity = capacity_within_limits(), size = strlen(briefing) + 1;
    size_t head = round_up(sizeof(struct ledger) + size);
    if (capacity < 2 * head)
        return error_set(EFBIG, "the limit on file size leaves no room for regions; raise it with "
                                "ulimit -f");
    int descriptor = memfd_create("corewise-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0)
        return error_from_errno("cannot create the memory for regions");
    int result = size_and_map(descriptor, capacity, map);
    if (result < 0) {
        close(descriptor);
        return result;
    }
    struct ledger *ledger = map->ledger;
    ledger->version = LEDGER_VERSION;
    ledger->capacity = capacity;
    ledger->used = head;
    ledger->created = clock_instant();
    memcpy(ledger + 1, briefing, size);
    return descriptor;
}

int ledger_map(int descriptor, struct ledger_map *map)
{
    TRY(map_all(descriptor, map));
    if (map->size >= sizeof(struct ledger) && map->ledger->version == LEDGER_VERSION)
        return 0;
    ledger_unmap(map);
    return error_set(EPROTO, "measure and libcorewise come from different releases; use one");
}

void ledger_unmap(struct ledger_map *map)
{
    if (map->ledger)
        munmap(map->ledger, map->size);
    *map = (struct ledger_map){0};
}

void ledger_note_trouble(struct ledger *ledger, enum trouble trouble)
{
    __atomic_fetch_add(&ledger->troubles[trouble], 1, __ATOMIC_RELAXED);
}

static void *no_room(struct ledger *ledger)
{
    ledger_note_trouble(ledger, TROUBLE_FULL);
    error_record("there is room for %d regions and %d MiB of totals; use fewer names", MOST_REGIONS,
                 (int)(ledger->capacity >> 20));
    return NULL;
}

void *ledger_allocate(struct ledger *ledger, size_t size)
{
    size = round_up(size);
    uint64_t offset = __atomic_fetch_add(&ledger->used, size, __ATOMIC_RELAXED);
    if (offset + size > ledger->capacity)
        return no_room(ledger);
    char *record = ledger_at(ledger, (uint32_t)offset);
    /* Page faults are taken here, where no region counts them. */
    for (size_t i = 0; i < size; i += RECORD_ALIGNMENT)
        STORE(record[i], 0);
    return record;
}

static bool link_before(struct ledger *ledger, uint32_t *list, uint32_t *next, uint32_t *head)
{
    STORE(*next, *head);
    return __atomic_compare_exchange_n(list, head, ledger_offset(ledger, next), false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

void ledger_link(struct ledger *ledger, uint32_t *list, uint32_t *next)
{
    uint32_t head = LOAD(*list);
    while (!link_before(ledger, list, next, &head))
        continue;
}

static struct ledger_region *find_region(struct ledger *ledger, uint32_t offset, const char *name,
                                         uint32_t hash)
{
    while (offset) {
        struct ledger_region *region = ledger_at(ledger, offset);
        if (region->hash == hash && strcmp(region->name, name) == 0)
            return region;
        offset = region->next;
    }
    return NULL;
}

static struct ledger_region *new_region(struct ledger *ledger, const char *name, uint32_t hash)
{
    if (LOAD(ledger->region_count) >= MOST_REGIONS)
        return no_room(ledger);
    size_t length = strlen(name);
    struct ledger_region *region = ledger_allocate(ledger, sizeof *region + length + 1);
    if (region) {
        region->hash = hash;
        region->name_length = (uint32_t)length;
        memcpy(region->name, name, length + 1);
    }
    return region;
}

struct ledger_region *ledger_region(struct ledger *ledger, const char *name, uint32_t hash)
{
    uint32_t *bucket = &ledger->buckets[hash % LEDGER_BUCKETS];
    uint32_t head = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    struct ledger_region *ours = NULL;
    do {
        struct ledger_region *known = find_region(ledger, head, name, hash);
        if (known)
            return known;
        if (!ours && !(ours = new_region(ledger, name, hash)))
            return NULL;
    } while (!link_before(ledger, bucket, &ours->next, &head));
    /* The empty name is the library's own, and takes none of the program's room. */
    __atomic_fetch_add(&ledger->region_count, *name != '\0', __ATOMIC_RELAXED);
    return ours;
}

/* Others may be writing. Whole words keep each count intact, and readers check every link. */
__attribute__((no_sanitize("thread"))) static void
copy_words(uint64_t *to, const volatile uint64_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

static size_t words_in_use(const struct ledger_map *map)
{
    uint64_t used = LOAD(map->ledger->used);
    return (used < map->size ? used : map->size) / sizeof(uint64_t);
}

int ledger_copy(struct arena *arena, const struct ledger_map *map, void **bytes, size_t *size)
{
    enum { SPARE_WORDS = 1 << 17 };
    size_t done = 0, wanted = words_in_use(map), room = 2 * wanted + SPARE_WORDS;
    uint64_t *copy = *bytes = ARENA_NEW(arena, uint64_t, room);
    if (!copy)
        return error_no_memory();
    /* A record that is added meanwhile would lead its list out of the copy. */
    for (; done < wanted && wanted <= room; wanted = words_in_use(map)) {
        copy_words(copy + done, (const uint64_t *)map->ledger + done, wanted - done);
        done = wanted;
    }
    *size = done * sizeof *copy;
    return 0;
}
