/*
 * The shortest way from two readings to numbers. It serves the usual set, in which each event is
 * one counter of one task, for as long as nothing needs scaling or a status.
 */
#pragma once

#include "counting/quick_read.h"
#include "sources/user_read.h"

/* The most lines of such a set, and the most words of its readings. */
enum { PLAIN_ROOM = 64 };

struct plain_read {
    size_t *words; /* of each event in a reading; NULL if the set is not plain */
    const struct group *group;
    const struct set_part *part;
    struct quick_read quick; /* zeroed unless one batch is all of a reading */
};

/* Fails only if memory runs out. */
int plain_read_prepare(struct arena *arena, const struct counter_set *set,
                       struct plain_read *plain);

/* Takes a reading of a set that is one batch. False if counter_set_read() must do that. */
static inline bool plain_read_take(const struct plain_read *plain, uint64_t *reading)
{
    const struct quick_read *quick = &plain->quick;
    return (quick->pages && user_read(quick->pages, quick->page_count, reading + 1)) ||
           quick_read_by_call(quick, clock_ticks(), reading + 1);
}

/* Gives the events' numbers and then the quantities'. False if a value is more than a number. */
bool plain_read_subtract(const struct plain_read *plain, const uint64_t *before,
                         const uint64_t *after, int64_t *numbers);
