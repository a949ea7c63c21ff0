/*
 * Shorter reads from user space, for a thread that reads one batch again and again.
 *
 * The kernel rewrites a page only when its counter moves, stops or overflows, and each time the
 * page's lock grows. A memo holds what one full read has found out, with the sum of the locks from
 * before that read. If the sum is still the same after the registers are read, then no page has
 * changed in between, and the reading is the one that user_read() would have given.
 */
#pragma once

#include "sources/user_read.h"

/* Nearly all counters have this width. Batches with another get no memo. */
#if defined(__aarch64__)
enum { USUAL_COUNTER_BITS = 32 };
#else
enum { USUAL_COUNTER_BITS = 48 };
#endif

enum { TICK_FRACTION_BITS = 32 };

struct user_memo {
    uint32_t count; /* of the pages; 0 if the memo does not hold */
    uint32_t locks;
    uint64_t tick_length;           /* in nanoseconds, with TICK_FRACTION_BITS */
    uint64_t wanted_ns, running_ns; /* as they would have been at tick 0 */
};

USER_INLINE uint64_t user_memo_ns(const struct user_memo *memo, uint64_t ticks)
{
    return (uint64_t)((unsigned __int128)ticks * memo->tick_length >> TICK_FRACTION_BITS);
}

/* Does as user_read_with(), and makes the memo anew. */
USER_INLINE bool user_memo_renew(struct user_hardware hardware, struct user_memo *memo,
                                 const user_page *pages, size_t count, uint64_t *reading)
{
    user_page leader = pages[0];
    memo->locks = user_lock_sum(pages, count);
    uint64_t ticks = hardware.read_ticks(), times[READING_VALUES] = {0};
    bool holds = user_page_times(leader, ticks, times);
    for (size_t i = 0; i != count; i++)
        holds &= pages[i]->pmc_width == USUAL_COUNTER_BITS;
    uint64_t factor = leader->cap_user_time ? leader->time_mult : 0;
    memo->tick_length = factor << TICK_FRACTION_BITS >> leader->time_shift;
    memo->wanted_ns = times[READING_WANTED] - user_memo_ns(memo, ticks);
    memo->running_ns = times[READING_RUNNING] - user_memo_ns(memo, ticks);
    bool is_read = user_read_with(hardware, pages, count, reading);
    memo->count = is_read && holds ? (uint32_t)count : 0;
    return is_read;
}

/*
 * For the memo's own count, which must not be 0, and a tick that was read since it was made. False
 * if it no longer holds. The indexes come from the pages, as a register that was lost may trap.
 */
USER_INLINE bool user_memo_read(struct user_hardware hardware, struct user_memo *memo,
                                const user_page *pages, size_t count, uint64_t ticks,
                                uint64_t *reading)
{
    uint64_t ns = user_memo_ns(memo, ticks);
    reading[READING_WANTED] = memo->wanted_ns + ns;
    reading[READING_RUNNING] = memo->running_ns + ns;
    uint32_t locks = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i != count; i++) {
        user_page page = pages[i];
        uint64_t raw = hardware.read_register(page->index);
        reading[READING_VALUES + i] = user_page_count(page, raw, USUAL_COUNTER_BITS);
        locks += page->lock;
    }
    if (__builtin_expect(locks == memo->locks, 1))
        return true;
    memo->count = 0;
    return false;
}
