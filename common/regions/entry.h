/* A thread's entries: one for each region that it uses, found by name. */
#pragma once

#include <string.h>

#include "regions/state.h"

int entries_set_up(struct marker_thread *thread);

/* Two of the ways of thread_read(). The second always works. */
bool thread_read_pages(struct marker_thread *thread, uint64_t now, uint64_t *words);
void thread_read_slowly(struct marker_thread *thread, uint64_t *words);

/* The thread's own reading of its active group, in the best way. `now` is the present tick. */
static inline void thread_read_at(struct marker_thread *thread, uint64_t now, uint64_t *words)
{
    if (!(thread->quick.pages && thread_read_pages(thread, now, words)) &&
        !quick_read_by_call(&thread->quick, now, words))
        thread_read_slowly(thread, words);
}

static inline void thread_read(struct marker_thread *thread, uint64_t *words)
{
    thread_read_at(thread, clock_ticks(), words);
}

/* The library's own work between these two does not count in the regions that are open. */
void thread_step_aside(struct marker_thread *thread);
void thread_step_back(struct marker_thread *thread);

/* NULL if the thread has none of that name. */
struct ledger_entry *entry_find(const struct marker_thread *thread, const char *name);
/* Finds it, or adds it in a step aside. Refuses a bad name. */
int entry_get_of(struct marker_thread *thread, const char *name, enum origin origin,
                 struct ledger_entry **entry);

static inline int entry_get(struct marker_thread *thread, const char *name,
                            struct ledger_entry **entry)
{
    return entry_get_of(thread, name, ORIGIN_PROGRAM, entry);
}

static inline struct ledger_region *entry_region(const struct marker_thread *thread,
                                                 const struct ledger_entry *entry)
{
    return ledger_at(thread->ledger, entry->region);
}

static inline struct region_sums *entry_active_sums(const struct marker_thread *thread,
                                                    const struct ledger_entry *entry)
{
    return (struct region_sums *)((char *)entry + thread->sums_offset);
}

static inline bool entry_is_named(const struct marker_thread *thread,
                                  const struct ledger_entry *entry, const char *name)
{
    return __builtin_expect(name == entry->literal, 1) ||
           (name && strcmp((const char *)entry + thread->entry_size, name) == 0);
}

static inline void entry_prefetch(const struct marker_thread *thread,
                                  const struct ledger_entry *entry)
{
    for (size_t i = 0; i <= thread->entry_size; i += RECORD_ALIGNMENT)
        __builtin_prefetch((const char *)entry + i, 1);
}

/* Lists a misuse for the report, and returns its error with a message. */
int entry_misused(const struct marker_thread *thread, const struct ledger_entry *entry,
                  enum misuse misuse);

bool entry_is_open_with(const struct marker_thread *thread, uint32_t trait);
bool entry_is_open_without(const struct marker_thread *thread, uint32_t trait);
void entry_unlink(struct marker_thread *thread, const struct ledger_entry *entry);

/* Adds the work that the open call has declared so far to its totals. */
void entry_book_declared(const struct marker_thread *thread, struct ledger_entry *entry);
/* Adds a group's part of the open call to its totals. */
void entry_book_group(const struct marker_thread *thread, struct ledger_entry *entry, size_t group,
                      bool is_split, uint64_t ticks, const uint64_t *before, const uint64_t *after);
