/*
 * Reading a thread's own core counters with no system call: rdpmc on x86, the PMU's registers on
 * arm64. The kernel describes each counter in a page that it rewrites under a sequence lock.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "sources/source.h"
#include "support/clock.h"

#define USER_INLINE __attribute__((always_inline)) static inline

/* Asks, before a counter is opened for one thread, for what the CPU needs to allow such reads. */
void user_read_request(struct counter *counter);

/* Maps a page for each descriptor. False, with nothing mapped, where such reads are not allowed. */
bool user_pages_map(const int *descriptors, size_t count, user_page *pages);
void user_pages_unmap(user_page *pages, size_t count);

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define USER_SLOT_SHIFT "4"
#else
#define USER_SLOT_SHIFT "3"
#endif

/* The register behind a page's `index`. Sets *missed for 0, and for one that it cannot name. */
USER_INLINE uint64_t user_register_read(uint32_t index, uint32_t *missed)
{
#if defined(__aarch64__)
    extern const char user_register_slots[] __attribute__((visibility("hidden")));
    register uint32_t flag __asm__("x16") = *missed;
    register uint64_t value __asm__("x17");
    __asm__ volatile("add x30, %2, %w3, uxtb " USER_SLOT_SHIFT "; blr x30"
                     : "=r"(value), "+r"(flag)
                     : "r"(user_register_slots), "r"(index)
                     : "x30");
    *missed = flag;
    return value;
#else
#if defined(__x86_64__)
    if (index)
        return __builtin_ia32_rdpmc((int)index - 1);
#endif
    (void)index;
    *missed = 1;
    return 0;
#endif
}

/* What the protocol needs of the CPU. It is a constant in the product, and so compiles away. */
struct user_hardware {
    uint64_t (*read_register)(uint32_t index, uint32_t *missed);
    uint64_t (*read_ticks)(void);
};

/*
 * Where Linux 5.9 put cap_user_time_short among a page's capabilities, and time_cycles and
 * time_mask among its words. Older headers cannot name them, and older kernels leave them 0.
 */
enum { PAGE_SHORT_CLOCK = 1 << 5, PAGE_TIME_CYCLES = 10, PAGE_TIME_MASK = 11 };

/* The nanoseconds since the kernel wrote the page's times. */
USER_INLINE uint64_t user_page_age(user_page page, uint64_t ticks, bool short_clock)
{
    if (short_clock) {
        const volatile __u64 *words = (const volatile __u64 *)page;
        uint64_t epoch = words[PAGE_TIME_CYCLES];
        ticks = epoch + ((ticks - epoch) & words[PAGE_TIME_MASK]);
    }
    uint64_t shift = page->time_shift;
    uint64_t factor = page->time_mult, whole = ticks >> shift;
    return page->time_offset + whole * factor + ((ticks - (whole << shift)) * factor >> shift);
}

/* Without the kernel's clock the times stand still, which does for a group that never missed any.
 */
USER_INLINE bool user_page_times(user_page page, struct user_hardware hardware, uint64_t *reading)
{
    struct perf_event_mmap_page copy;
    copy.capabilities = page->capabilities;
    uint64_t enabled = page->time_enabled, running = page->time_running, age = 0;
    if (copy.cap_user_time)
        age = user_page_age(page, hardware.read_ticks(), copy.capabilities & PAGE_SHORT_CLOCK);
    else if (enabled != running)
        return false;
    reading[READING_WANTED] = enabled + age;
    reading[READING_RUNNING] = running + age;
    return true;
}

USER_INLINE uint64_t user_page_count(user_page page, struct user_hardware hardware,
                                     uint32_t *missed)
{
    uint64_t raw = hardware.read_register(page->index, missed);
    uint64_t unused_bits = -(uint64_t)page->pmc_width & 63;
    return (uint64_t)page->offset + (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits);
}

/*
 * Fills a reading, all but READING_SPOILT. False while the batch is off the
 * counters, when only the system call has its values. Only the counted thread may call it.
 */
USER_INLINE bool user_read_with(struct user_hardware hardware, const user_page *pages, size_t count,
                                uint64_t *reading)
{
    user_page leader = pages[0];
    uint32_t missed = 0;
again:;
    uint32_t leader_lock = leader->lock;
    if (!user_page_times(leader, hardware, reading))
        return false;
    reading[READING_VALUES] = user_page_count(leader, hardware, &missed);
    if (missed)
        return false;
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++) {
        user_page page = pages[i];
        uint32_t lock = page->lock;
        reading[READING_VALUES + i] = user_page_count(page, hardware, &missed);
        if (__builtin_expect(page->lock != lock, 0))
            goto again;
    }
    if (__builtin_expect(leader->lock != leader_lock, 0))
        goto again;
    return !missed;
}

USER_INLINE bool user_read(const user_page *pages, size_t count, uint64_t *reading)
{
    return user_read_with((struct user_hardware){user_register_read, clock_ticks}, pages, count,
                          reading);
}
