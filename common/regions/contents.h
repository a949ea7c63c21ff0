/* Finds the records in a ledger that a program may have left half written, or overwritten. */
#pragma once

#include "regions/ledger.h"

/* Every pointer here has been checked; no number behind one has. */

struct found_thread {
    const struct ledger_thread *record;
    unsigned process, number; /* each from 0; a thread's number is within its process */
    size_t index;             /* among the threads of the contents */
};

struct found_entry {
    const struct ledger_entry *entry;
    struct found_thread thread;
    const void *samples; /* or NULL */
};

struct found_region {
    const struct ledger_region *record;
    const char *name; /* the record's, unless the report has a better one */
    enum origin origin;
    const struct ledger_units *units; /* or NULL */
    struct found_entry *visits;       /* by thread number */
    size_t visit_count;
    uint64_t first_tick;
    struct found_region *parent; /* an earlier one, or NULL */
    double inner_calls;          /* for the report to fill: the calls of regions nested in it */
};

struct ledger_contents {
    const struct ledger *header;
    struct found_thread *threads;
    size_t thread_count;
    struct found_region **regions; /* in order of first entry */
    size_t region_count;
    bool damaged; /* some records were left out */
};

/* Fails only if memory runs out. `bytes` is aligned as malloc() does it, and outlives the contents.
 */
int contents_find(struct arena *arena, const struct layout *layout, const void *bytes, size_t size,
                  struct ledger_contents *contents);
