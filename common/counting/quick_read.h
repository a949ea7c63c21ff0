/* The shortest way for a thread to read one group of its own set, where that is a single batch. */
#pragma once

#include <unistd.h>

#include "counting/counter_set.h"

struct quick_read {
    const user_page *pages; /* for user_read(), or NULL */
    size_t page_count;
    struct event_descriptor *descriptor; /* for quick_read_by_call(), or NULL */
    size_t size;
};

/* The size of a group's reading if it is one batch. */
static inline size_t lone_batch_words(size_t counter_count)
{
    return (READING_VALUES + counter_count + 1) & ~(size_t)1;
}

struct quick_read counter_set_quick_read(const struct counter_set *set, size_t group);

/* If it fails, counter_set_read_group() finds out why. */
static inline bool quick_read_by_call(const struct quick_read *quick, uint64_t now_ticks,
                                      uint64_t *words)
{
    if (!quick->descriptor || !descriptor_is_ours(quick->descriptor, now_ticks) ||
        read(quick->descriptor->number, words, quick->size) != (ssize_t)quick->size)
        return false;
    words[READING_SPOILT] = 0;
    return true;
}
