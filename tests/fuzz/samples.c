/*
 * The kernel's records of a profile. Their sizes are sound, as the kernel writes them. The input
 * chooses what a program can: the order, addresses, mappings, registers and stacks.
 */
#include <dlfcn.h>
#include <hwloc.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "fuzz.h"
#include "profile/tally.h"

enum { RING_SIZE = 4096, STACK_WORDS = 12, NO_TASK = 0x7f000000, PATH_SIZE = 512 };

/* Small addresses lie in the code of a real library, once it is mapped. */
struct step {
    uint8_t kind, thread, other, flags;
    uint32_t address, size, offset;
    uint32_t stack[STACK_WORDS + 4];
};

struct record {
    uint64_t words[PATH_SIZE / 8 + 16];
    size_t count;
};

static void put(struct record *record, uint64_t word)
{
    record->words[record->count++] = word;
}

static uint64_t pair_of(uint32_t first, uint32_t second)
{
    return (uint64_t)second << 32 | first;
}

/* No process has such an id, so nothing is read from /proc. */
static uint32_t process_of(uint8_t thread)
{
    return NO_TASK + (thread & 0xf0);
}

static void put_sample(struct record *record, const struct step *step, uint64_t task, uint64_t ns)
{
    put(record, step->other % 3);
    put(record, step->address);
    put(record, task);
    put(record, ns);
    put(record, step->flags & 2 ? step->size : PERF_SAMPLE_REGS_ABI_64);
    size_t registers = (size_t)__builtin_popcountll(UNWIND_REGISTERS);
    for (size_t i = 0; i < registers + STACK_WORDS; i++) {
        if (i == registers)
            put(record, STACK_WORDS * sizeof(uint64_t));
        put(record, (uint64_t)(int64_t)(int32_t)step->stack[i]);
    }
    put(record, step->offset % (STACK_WORDS * sizeof(uint64_t) + 1));
}

static void put_mapping(struct record *record, const struct step *step, uint64_t task)
{
    Dl_info library;
    struct stat file;
    PROMISE(dladdr((void *)hwloc_topology_init, &library) && stat(library.dli_fname, &file) == 0);
    const char *paths[] = {library.dli_fname, "[vdso]", "//anon", "/no/such file (deleted)", "/"};
    put(record, task);
    put(record, step->address);
    put(record, step->size);
    put(record, step->offset);
    put(record, pair_of(major(file.st_dev), minor(file.st_dev)));
    put(record, step->flags & 2 ? step->flags >> 2 : file.st_ino);
    record->count += 2;
    snprintf((char *)&record->words[record->count], PATH_SIZE, "%s",
             paths[step->other % LENGTH(paths)]);
    record->count += PATH_SIZE / 8;
}

static struct record record_of(const struct step *step, uint64_t ns)
{
    static const uint32_t types[] = {PERF_RECORD_SAMPLE, PERF_RECORD_MMAP2,   PERF_RECORD_COMM,
                                     PERF_RECORD_FORK,   PERF_RECORD_EXIT,    PERF_RECORD_LOST,
                                     PERF_RECORD_READ,   PERF_RECORD_THROTTLE};
    struct perf_event_header header = {types[step->kind % LENGTH(types)], .misc = 0};
    uint64_t task = pair_of(process_of(step->thread), NO_TASK + step->thread);
    struct record record = {.count = 1};
    if (header.type == PERF_RECORD_SAMPLE) {
        header.misc = step->flags & 1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
        put_sample(&record, step, task, ns);
    } else {
        header.misc = step->flags & 1 ? PERF_RECORD_MISC_COMM_EXEC : 0;
        if (header.type == PERF_RECORD_MMAP2) {
            put_mapping(&record, step, task);
        } else if (header.type == PERF_RECORD_FORK || header.type == PERF_RECORD_EXIT) {
            put(&record, pair_of(process_of(step->thread), process_of(step->other)));
            put(&record, pair_of(NO_TASK + step->thread, NO_TASK + step->other));
        } else {
            put(&record, task);
            put(&record, step->other);
        }
        put(&record, task);
        put(&record, ns);
        put(&record, 0);
    }
    header.size = (uint16_t)(record.count * sizeof(uint64_t));
    memcpy(record.words, &header, sizeof header);
    return record;
}

static void write_record(struct tally *tally, struct ring *ring, const struct record *record)
{
    uint64_t *data = (uint64_t *)((char *)ring->page + getpagesize());
    if (ring->page->data_head - ring->page->data_tail + sizeof record->words > RING_SIZE)
        tally_drain(tally);
    for (size_t i = 0; i < record->count; i++, ring->page->data_head += sizeof *data)
        data[ring->page->data_head % RING_SIZE / sizeof *data] = record->words[i];
}

static void check_sums(const struct tally *tally)
{
    uint64_t in_places = 0, in_calls = 0;
    for (size_t i = 0; i < tally->places.count; i++)
        in_places += ((const struct code_place *)key_table_at(&tally->places, i))->samples;
    for (size_t i = 0; i < tally->calls.count; i++)
        in_calls += ((const struct sampled_call *)key_table_at(&tally->calls, i))->samples;
    PROMISE(in_places == tally->time_samples && in_calls == tally->time_samples);
    for (size_t i = 0; i < tally->sites.count; i++)
        PROMISE(*site_name(tally, i));
}

void fuzz_samples(struct input input)
{
    PROMISE(libdw_load() >= 0);
    struct channel channels[] = {[TIME_CHANNEL] = {.periods = {1000, 1300}}, {.group = 0}};
    struct ring rings[2] = {{.cpu = 0}, {.cpu = 1}};
    struct samplers samplers = {.channels = channels,
                                .channel_count = LENGTH(channels),
                                .by_id.item_size = sizeof(struct sampler),
                                .rings = {rings, LENGTH(rings), .size = RING_SIZE},
                                .has_stacks = true};
    for (size_t i = 0; i < LENGTH(rings); i++) {
        ((struct sampler *)key_table_get(&samplers.by_id, i, 0))->channel = i;
        rings[i].page = arena_alloc(input.arena, ((size_t)getpagesize() + RING_SIZE) / 8, 8);
        PROMISE(rings[i].page);
    }
    struct tally tally;
    tally_start(&tally, &samplers, NULL);
    for (size_t at = 0; at + sizeof(struct step) <= input.size; at += sizeof(struct step)) {
        struct step step;
        memcpy(&step, input.text + at, sizeof step);
        struct record record = record_of(&step, at);
        write_record(&tally, &rings[step.flags >> 7], &record);
    }
    tally_drain(&tally);
    check_sums(&tally);
    tally_release(&tally);
    key_table_release(&samplers.by_id);
    free(samplers.rings.waiting);
}
