/*
 * What a process keeps in its own memory while it marks regions. The totals are in the ledger.
 *
 * Markers take no lock. They compare their thread's epoch with `session_epoch`, which changes with
 * the session and with the group, and catch up under the session's lock when the two differ.
 */
#pragma once

#include "counting/quick_read.h"
#include "regions/ledger.h"
#include "sources/user_memo.h"

/* Where threads are pinned at their first marker. */
struct thread_pinning {
    struct cpu_list cpus; /* empty if they are not */
    unsigned *occupants;  /* for each of them */
    struct idset targets; /* those that a thread may be moved to */
};

/* A thread without a counter set of its own, which a whole-process region counts from outside. */
struct bystander {
    struct bystander *next;
    pid_t id;
    struct counter_set set;
};

/* whole_process.h explains these. */
struct whole_process {
    struct arena arena;
    struct counter_set accounts;
    struct bystander *bystanders; /* kept from call to call, while the same threads are there */
    uint64_t bystander_ids;       /* a digest of those threads' ids */
    size_t thread_count;
    uint64_t harmless_ticks;   /* in less, uncounted threads cannot do enough work to be noticed */
    struct counter_set heirs;  /* counts the region's caller and the threads that it starts */
    struct ledger_entry *open; /* the whole-process regions that any thread has open */
    uint64_t *carry;           /* for all groups: keeps the sum steady as sets come and go */
    uint64_t *ended;           /* for all groups: what the records of ended threads hold */
    uint64_t *scratch;         /* for one group, like the next two: the reading of one set */
    uint64_t *remaining;       /* what no thread's record holds */
    uint64_t *unwanted; /* takes the process's reading where only the ledger needs the sets read */
    struct ledger_thread *remainder; /* the record for `remaining`, once that has any counts */
    uint64_t joined_ticks[MOST_GROUPS];
};

/* One round of measuring in one process, from joining a ledger to leaving it. */
struct session {
    struct arena arena;
    struct ledger_map map;
    struct layout layout;
    struct idset cpus; /* threads count only on these; anywhere if empty */
    /* Its last parts are the units. In a process that measures itself, it also has the whole run.
     */
    struct counter_set shared;
    pid_t owner; /* the process that made the ledger, or 0 under `measure` */
    struct thread_pinning pinning;
    bool sees_threads_start;

    unsigned references; /* one while it is current, and one for each thread */
    bool joined;         /* this process has its number in the ledger */
    uint32_t process, record_count;
    struct marker_thread *threads;
    struct whole_process whole;

    size_t group;
    uint64_t group_since;
    uint64_t group_ticks[MOST_GROUPS]; /* before that */
};

/* An entry's traits. One with none takes the shortest path. */
enum {
    TRAIT_NEW = 1 << 0,     /* it was never started */
    TRAIT_PROCESS = 1 << 1, /* it counts all threads */
    TRAIT_UNITS = 1 << 2,   /* there are shared units */
    TRAIT_SAMPLED = 1 << 3, /* one call in `period` is read */
    TRAIT_WATCHED = 1 << 4, /* its calls take part in the region's presence */
    TRAIT_UNREAD = 1 << 5,  /* the open call is not read */
    TRAIT_PENDING = 1 << 6, /* the open call has recursed, declared work or been split */
    TRAIT_CHOSEN = 1 << 7,  /* the open call is read, and stands for others that are not */
    TRAIT_TRAILED = 1 << 8, /* its starts and stops go into the thread's trail */
};

/* A thread's entries by name: open addressing, at most half full. */
struct entry_table {
    struct entry_slot {
        uint32_t hash, entry;
    } * slots;
    uint32_t mask, count;
};

/* How long a group had been the active one when a thread began to count, and last caught up. */
struct group_mark {
    uint64_t joined_ticks, seen_ticks;
};

/* Only the thread itself uses this without the session's lock. */
struct marker_thread {
    /* What every marker needs comes first. */
    struct user_memo memo; /* of the pages in `quick` */
    uint64_t epoch;
    struct ledger_entry *open;   /* the latest of those that are open */
    struct ledger_entry *latest; /* the last to be started */
    struct quick_read quick;
    uint64_t *whole_run, whole_run_origin;
    uint64_t long_ticks; /* calls of this length can afford to be watched */
    size_t sums_offset, word_count, entry_size;
    uint64_t *reading;
    bool core_paused; /* a whole-process region has the core counters */

    struct ledger *ledger;
    struct entry_table table;
    struct ledger_entry *trial; /* an entry of no region, for timing the markers */
    struct counter_set set;     /* has no layout until the thread counts */

    struct arena arena;
    struct session *session;
    struct marker_thread *next, *previous;
    struct ledger_thread *record; /* NULL until it marks a region, unless it is the main thread */
    pid_t id;
    pthread_t handle;
    unsigned number; /* within its process, in order of the records */
    int place;       /* among the CPUs for pinning, or -1 */
    bool is_heir;    /* a whole-process region's inherited counters include it */
    bool is_late;    /* it was not counted from its start */
    size_t group;
    uint64_t origin; /* the tick at which the group's time was 0 */
    struct group_mark *marks;
    uint64_t *base, *process_base; /* the readings of the groups that are off */
    uint64_t *aside, *aside_sums;  /* the reading at a step aside, and all work done aside */
    uint64_t *unit_scratch;
    uint64_t random_state;
    struct trail *trail;             /* or NULL */
    struct ledger_entry **automatic; /* by the number of an automatic region; or NULL each */
    size_t automatic_count;
    bool is_in_team; /* an automatic OpenMP region is open */
};
