/*
 * Where the readings of a plan's batches lie, in one array of words. The layout follows from the
 * plan alone, so the readings of different threads and processes add up word by word.
 *
 *     | group 0 | group 1 | ... | not for regions | unit 0 | unit 1 | ... |
 *     |<----------------- tasks ----------------->|
 *
 * A marker reads only the words of one group. The kernel's accounts stay out of those, and so does
 * a lone task-clock beside core events, since each would cost it a system call.
 */
#pragma once

#include "sources/source.h"

struct laid_batch {
    const struct batch *batch;
    size_t word, word_count; /* a batch with a gap has no words */
    size_t clock_event; /* the task-clock that its wanted time stands for in regions, or NO_INDEX */
    bool is_top_down;   /* its last word is then the time for which it went unread too long */
};

/* Some batches that follow one another, and their words. */
struct span {
    const struct laid_batch *first, *end;
    size_t word, word_count;
};

struct layout {
    const struct plan *plan;
    struct span tasks;
    struct span *groups, *units; /* a group has an even number of words */
    size_t group_count, unit_count;
    size_t group_words, most_group_words, unit_words;
    bool has_shared_counters; /* which markers read, unlike the sensors of a unit */
};

int layout_make(struct arena *arena, const struct plan *plan, struct layout *layout);

static inline const char *unit_name(const struct span *unit)
{
    return unit->first->batch->unit;
}

static inline bool unit_serves_cpu(const struct span *unit, int cpu)
{
    const struct idset *served = &unit->first->batch->served;
    return !served->word_count || idset_has(served, (unsigned)cpu);
}

/* Whether no earlier batch of a unit is on the same box. */
bool unit_starts_box(const struct span *unit, const struct laid_batch *laid);
