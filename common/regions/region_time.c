#include "regions/region_time.h"

#include <math.h>

#include "regions/presence.h"

/* Of the calls that took part in the region's presence. */
struct watched_time {
    double watched, present;
};

static void overlap_add(struct watched_time *overlap, const struct region_sums *sums)
{
    overlap->watched += (double)sums->watched_ticks;
    overlap->present += (double)sums->presence_ticks;
}

static uint64_t last_tick_of(const struct found_region *region)
{
    uint64_t last = 0;
    for (size_t i = 0; i < region->visit_count; i++)
        last =
            region->visits[i].entry->last_tick > last ? region->visits[i].entry->last_tick : last;
    return last;
}

/* Presence knows nothing of groups, so calls that span several can only be judged all together. */
static struct watched_time overlap_of(const struct layout *layout,
                                      const struct found_region *region, size_t group)
{
    struct watched_time own = {0}, all = {0};
    presence open = LOAD(region->record->threads);
    bool spans_groups = presence_count(open);
    if (spans_groups)
        all.present = (double)presence_ticks(open, last_tick_of(region));
    for (size_t i = 0; i < region->visit_count; i++) {
        overlap_add(&own, entry_sums(layout, region->visits[i].entry, group));
        for (size_t other = 0; other < layout->group_count; other++) {
            const struct region_sums *sums = entry_sums(layout, region->visits[i].entry, other);
            overlap_add(&all, sums);
            spans_groups |= sums->split_calls > 0;
        }
    }
    return spans_groups || !own.watched ? all : own;
}

struct region_time region_time_of(const struct layout *layout, const struct found_region *region,
                                  size_t group)
{
    struct region_time time = {0};
    double longest = 0, watched = 0;
    for (size_t i = 0; i < region->visit_count; i++) {
        const struct region_sums *sums = entry_sums(layout, region->visits[i].entry, group);
        time.calls += (double)sums->calls;
        time.thread_ticks += (double)sums->ticks;
        watched += (double)sums->watched_ticks;
        longest = fmax(longest, (double)sums->ticks);
    }
    uint64_t last = last_tick_of(region);
    double most = time.thread_ticks;
    if (last > region->first_tick)
        most = fmin(most, (double)(last - region->first_tick));
    struct watched_time overlap = overlap_of(layout, region, group);
    double likely = overlap.watched ? time.thread_ticks * overlap.present / overlap.watched : most;
    time.ticks = fmax(longest, fmin(likely, most));
    time.is_estimate = watched < 0.99 * time.thread_ticks && most > 1.01 * longest;
    return time;
}
