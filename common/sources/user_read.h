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

/* Whether user_register_read() can name the register behind a page's `index`. */
USER_INLINE bool user_index_is_known(uint32_t index)
{
#if defined(__aarch64__)
    return index - 1 < 32;
#elif defined(__x86_64__)
    return index != 0;
#else
    (void)index;
    return false;
#endif
}

/* For an index that is not known it reads nothing, and gives any number. */
USER_INLINE uint64_t user_register_read(uint32_t index)
{
#if defined(__aarch64__)
    extern const char user_register_slots[] __attribute__((visibility("hidden")));
    register uint64_t value __asm__("x17");
    __asm__ volatile("add x30, %1, %w2, uxtb " USER_SLOT_SHIFT "; blr x30"
                     : "=r"(value)
                     : "r"(user_register_slots), "r"(index)
                     : "x30");
    return value;
#elif defined(__x86_64__)
    return index ? __builtin_ia32_rdpmc((int)index - 1) : 0;
#else
    return index;
#endif
}

/* What the protocol needs of the CPU. It is a constant in the product, and so compiles away. */
struct user_hardware {
    uint64_t (*read_register)(uint32_t index);
    uint64_t (*read_ticks)(void);
};

#define THIS_HARDWARE ((struct user_hardware){user_register_read, clock_ticks})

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
USER_INLINE bool user_page_times(user_page page, uint64_t ticks, uint64_t *reading)
{
    struct perf_event_mmap_page copy;
    copy.capabilities = page->capabilities;
    uint64_t enabled = page->time_enabled, running = page->time_running, age = 0;
    if (copy.cap_user_time)
        age = user_page_age(page, ticks, copy.capabilities & PAGE_SHORT_CLOCK);
    else if (enabled != running)
        return false;
    reading[READING_WANTED] = enabled + age;
    reading[READING_RUNNING] = running + age;
    return true;
}

/* A register is signed in its width. */
USER_INLINE uint64_t user_page_count(user_page page, uint64_t raw, uint64_t bits)
{
    uint64_t unused_bits = -bits & 63;
    return (uint64_t)page->offset + (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits);
}

/* Locks only grow, so their sum changes with any of the pages. */
USER_INLINE uint32_t user_lock_sum(const user_page *pages, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i != count; i++)
        sum += pages[i]->lock;
    return sum;
}

/*
 * Fills a reading, all but READING_SPOILT. False while the batch is off the
 * counters, when only the system call has its values. Only the counted thread may call it.
 */
USER_INLINE bool user_read_with(struct user_hardware hardware, const user_page *pages, size_t count,
                                uint64_t *reading)
{
    uint32_t locks;
    do {
        locks = user_lock_sum(pages, count);
        if (!user_page_times(pages[0], hardware.read_ticks(), reading))
            return false;
        for (size_t i = 0; i != count; i++) {
            user_page page = pages[i];
            uint32_t index = page->index;
            if (!user_index_is_known(index))
                return false;
            reading[READING_VALUES + i] =
                user_page_count(page, hardware.read_register(index), page->pmc_width);
        }
    } while (user_lock_sum(pages, count) != locks);
    return true;
}

USER_INLINE bool user_read(const user_page *pages, size_t count, uint64_t *reading)
{
    return user_read_with(THIS_HARDWARE, pages, count, reading);
}
