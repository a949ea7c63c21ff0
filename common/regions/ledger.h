/*
 * The memory in which regions keep their totals. The processes that mark regions write it, and it
 * outlives them, so that whoever reports needs nothing from them at their end.
 *
 *   header -> briefing
 *          -> threads -> entries (one for each region that the thread uses) -> region
 *
 * Records link by offset and are never freed. A thread alone writes its own records, with no lock.
 */
#pragma once

#include <pthread.h>

#include "counting/stretch.h"
#include "regions/adapter.h"
#include "support/clock.h"

enum {
    LEDGER_VERSION = 2,
    MOST_GROUPS = 64,
    LEDGER_CAPACITY = 1 << 30,
    LEDGER_BUCKETS = 1 << 14,
    MOST_REGIONS = 250000,
    RECORD_ALIGNMENT = 64,
    CULPRIT_SIZE = 64,
};

/* How many threads are inside something, and since when any has been. See presence.h. */
typedef uint64_t presence;

enum trouble {
    TROUBLE_BAD_NAME,
    TROUBLE_UNKNOWN_RESET,
    TROUBLE_FULL,
    TROUBLE_COUNTERS,
    TROUBLE_COUNT
};

enum misuse { MISUSE_STOP, MISUSE_RESET, MISUSE_KIND, MISUSE_CONCURRENT, MISUSE_COUNT };

enum region_kind { REGION_UNUSED, REGION_OF_THREAD, REGION_OF_PROCESS };

struct ledger {
    uint32_t version;
    uint32_t trails; /* see trail.h; 0 unless they are wanted */
    uint64_t capacity, used;
    struct instant created;
    uint32_t threads, process_count, region_count;
    int32_t counter_error; /* the latest -errno that cost a thread its counts */
    uint64_t troubles[TROUBLE_COUNT];
    struct ledger_group {
        presence processes;
        uint64_t ticks;      /* in which some process had it active */
        uint64_t pair_ticks; /* the cost of a start and a stop */
    } groups[MOST_GROUPS];
    uint32_t buckets[LEDGER_BUCKETS];            /* of regions */
    char culprits[OBSTACLE_COUNT][CULPRIT_SIZE]; /* empty unless an adapter has met it */
};

struct ledger_region {
    uint32_t next, hash;
    presence threads;
    uint64_t misuses[MISUSE_COUNT];
    uint32_t kind, period, origin;
    uint32_t starters; /* the threads that have started it */
    uint32_t units;    /* its struct ledger_units, if the layout has any */
    uint32_t name_length;
    char name[];
};

/* `words` has the units' reading at the first entry, then their sums, then a ledger_unit each. */
struct ledger_units {
    pthread_mutex_t lock;
    uint64_t contributors; /* entries with calls since their last reset */
    uint64_t words[];
};

struct ledger_unit {
    uint32_t inside;
    uint32_t unsettled; /* some calls have ended that its sums do not hold yet */
    uint64_t visits;
};

/* What a thread did in one region under one group. */
struct region_sums {
    uint64_t calls, ticks;
    uint64_t unread_calls, split_calls;
    uint64_t watched_ticks;  /* of the calls that took part in the region's presence */
    uint64_t presence_ticks; /* that this thread collected as the last to leave */
    uint64_t flops, bytes;
    uint64_t lost_calls; /* whose counts lack some of their work */
    uint64_t unread_ticks;
    uint64_t guessed_ticks; /* of calls that were not even timed */
    uint64_t resumed_calls; /* that only went on with an earlier one */
    uint64_t team_ticks;    /* from fork to join, of the parallel regions that it has led */
    uint64_t offered_ticks; /* the same, times the size of each team */
    uint64_t words[];
};

static inline uint64_t sums_own_calls(const struct region_sums *sums)
{
    return growth(sums->resumed_calls, sums->calls);
}

static inline bool sums_have_row(const struct region_sums *sums)
{
    return sums->calls || sums->flops || sums->bytes;
}

/* One thread's use of one region. It is followed by its sums for each group, and by the name. */
struct ledger_entry {
    uint32_t next, region, parent;
    uint32_t depth; /* 0 unless it is open */
    int32_t cpu;
    uint32_t contributes;
    uint32_t samples;        /* a struct call_sample for each group, or 0 */
    uint64_t groups_touched; /* a bit for each that holds a part of the open call */
    uint64_t first_tick, last_tick;

    /* The report never reads the rest. */
    const char *literal;            /* the name, at an address that can never hold another */
    struct ledger_entry *outer;     /* the next that is open */
    struct ledger_entry *successor; /* that was started next, last time; or NULL */
    struct ledger_entry *next_of_process;
    uint64_t start_tick, start_cpu_ns;
    uint64_t polled_tick; /* at which its unmarked calls were last added */
    uint64_t judged_tick; /* at which an automatic region last got its period */
    struct nesting *nesting;
    uint64_t flops, bytes; /* of the open call */
    uint32_t period, countdown, chosen;
    int32_t unit_cpu;
    uint32_t traits;
    uint64_t start[]; /* the reading at the open call's start */
};

/* `words` has, for each group, the ticks and the reading of the thread's whole run so far. */
struct ledger_thread {
    uint32_t next, entries;
    uint32_t process; /* in order of joining */
    uint32_t age;     /* its id less its process's, which grows in order of creation */
    int32_t cpu;
    uint8_t group;
    uint8_t is_remainder;       /* it stands for the threads of its process that mark nothing */
    uint8_t is_late;            /* it counts from its first marker */
    uint32_t largest_team;      /* that it has led */
    uint64_t mpi_in_team_ticks; /* in MPI calls that it made during a parallel region's work */
    uint64_t words[];
};

static inline void *ledger_at(const struct ledger *ledger, uint32_t offset)
{
    return (char *)ledger + offset;
}

static inline uint32_t ledger_offset(const struct ledger *ledger, const void *record)
{
    return (uint32_t)((const char *)record - (const char *)ledger);
}

static inline const char *ledger_briefing(const struct ledger *ledger)
{
    return (const char *)(ledger + 1);
}

/* In bytes from the start of an entry. For the number of groups, that is where the name lies. */
static inline size_t entry_sums_offset(const struct layout *layout, size_t group)
{
    size_t before = group < layout->group_count ? layout->groups[group].word : layout->group_words;
    return sizeof(struct ledger_entry) + group * sizeof(struct region_sums) +
           (layout->most_group_words + before) * sizeof(uint64_t);
}

static inline struct region_sums *entry_sums(const struct layout *layout,
                                             const struct ledger_entry *entry, size_t group)
{
    return (struct region_sums *)((char *)entry + entry_sums_offset(layout, group));
}

/* For the number of groups, that is where an entry's samples end. */
static inline size_t sample_offset(const struct layout *layout, size_t group)
{
    size_t before = group < layout->group_count ? layout->groups[group].word : layout->group_words;
    return group * sizeof(struct call_sample) + before * sizeof(struct sampled_word);
}

static inline size_t samples_size(const struct layout *layout)
{
    return sample_offset(layout, layout->group_count);
}

static inline struct call_sample *sample_of_group(const struct layout *layout, const void *samples,
                                                  size_t group)
{
    return (struct call_sample *)((char *)samples + sample_offset(layout, group));
}

static inline size_t thread_record_size(const struct layout *layout)
{
    return sizeof(struct ledger_thread) +
           (layout->group_count + layout->group_words) * sizeof(uint64_t);
}

/* The ticks, followed by the reading. */
static inline uint64_t *thread_whole_run(const struct layout *layout,
                                         const struct ledger_thread *thread, size_t group)
{
    return (uint64_t *)thread->words + group + layout->groups[group].word;
}

static inline size_t units_record_size(const struct layout *layout)
{
    return sizeof(struct ledger_units) + 2 * sizeof(uint64_t) * layout->unit_words +
           layout->unit_count * sizeof(struct ledger_unit);
}

static inline uint64_t *units_sums(const struct layout *layout, const struct ledger_units *units)
{
    return (uint64_t *)units->words + layout->unit_words;
}

static inline struct ledger_unit *units_states(const struct layout *layout,
                                               const struct ledger_units *units)
{
    return (struct ledger_unit *)(units_sums(layout, units) + layout->unit_words);
}

/* Where a unit's words lie among those of all units. */
static inline size_t unit_word(const struct layout *layout, size_t unit)
{
    return layout->units[unit].word - layout->tasks.word_count;
}

/* sums += after - before */
static inline void add_difference(uint64_t *sums, const uint64_t *before, const uint64_t *after,
                                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        ADD(sums[i], after[i] - before[i]);
}

/* A mapping. Its size is our own knowledge, whatever the header says. */
struct ledger_map {
    struct ledger *ledger;
    size_t size;
};

/* Returns the descriptor of a new ledger: memory without a name, whose size is sealed. */
int ledger_create(const char *briefing, struct ledger_map *map);
int ledger_map(int descriptor, struct ledger_map *map);
/* Harmless on a zeroed map. */
void ledger_unmap(struct ledger_map *map);

/* A zeroed record whose pages are present, or NULL with a message. */
void *ledger_allocate(struct ledger *ledger, size_t size);
/* Puts a record, whose first field is `next`, at the head of a list. */
void ledger_link(struct ledger *ledger, uint32_t *list, uint32_t *next);
void ledger_note_trouble(struct ledger *ledger, enum trouble trouble);

/* Finds or adds a region. NULL with a message if there is no room. */
struct ledger_region *ledger_region(struct ledger *ledger, const char *name, uint32_t hash);

/* A copy of the used part, which the writers cannot change. */
int ledger_copy(struct arena *arena, const struct ledger_map *map, void **bytes, size_t *size);
