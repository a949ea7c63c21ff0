#include "counting/quick_read.h"

struct quick_read counter_set_quick_read(const struct counter_set *set, size_t group)
{
    const struct span *span = &set->layout->groups[group];
    for (size_t i = 0; set->part_count && !set->cpus.count && i < set->parts->batch_count; i++) {
        const struct open_batch *open = &set->parts->batches[i];
        size_t count = open->handle.batch->counter_count;
        if (open->laid && open->laid->word == span->word && open->group == group &&
            span->word_count == lone_batch_words(count) && !open->laid->is_top_down &&
            open->handle.descriptors && !LOAD(open->error))
            return (struct quick_read){open->handle.pages, open->handle.pages ? count : 0,
                                       open->handle.descriptors,
                                       open->laid->word_count * sizeof(uint64_t)};
    }
    return (struct quick_read){0};
}
