/* How long a region took, when many threads were in it at the same time or one after another. */
#pragma once

#include "regions/contents.h"

struct region_time {
    double ticks;        /* in which at least one thread was inside */
    double thread_ticks; /* summed over the threads */
    double calls;
    bool is_estimate;
};

struct region_time region_time_of(const struct layout *layout, const struct found_region *region,
                                  size_t group);
