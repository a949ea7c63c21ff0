/* Reads the monotonic clock and the CPU's tick counter, and relates the two. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* The CPU's constant-rate counter: the time-stamp counter, or the generic timer on Arm. */
static inline uint64_t clock_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_now_ns();
#endif
}

/* A number of ticks that surely takes no longer than this. */
static inline uint64_t clock_ticks_within(uint64_t ns)
{
#if defined(__aarch64__)
    uint64_t hz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hz));
    return ns * hz / 1000000000U;
#else
    return ns;
#endif
}

/* Both clocks at one moment. */
struct instant {
    uint64_t ns, ticks;
};

struct instant clock_instant(void);
double clock_seconds_between(struct instant start, struct instant end);
/* The nominal clock in Hz, from the ticks between two moments; 0 where they do not tell it. */
double clock_nominal_hz(struct instant start, struct instant end);

/* Adds up the stretches in which something was on. Zeroed is off, and at 0. */
struct stopwatch {
    uint64_t since_ns, before_ns;
};

static inline uint64_t stopwatch_ns(const struct stopwatch *watch, uint64_t now_ns)
{
    return watch->before_ns + (watch->since_ns ? now_ns - watch->since_ns : 0);
}

static inline void stopwatch_switch(struct stopwatch *watch, bool on, uint64_t now_ns)
{
    *watch = (struct stopwatch){on ? now_ns : 0, stopwatch_ns(watch, now_ns)};
}

/* The earlier of two times, where 0 is never. */
static inline uint64_t sooner(uint64_t a, uint64_t b)
{
    return !a || (b && b < a) ? b : a;
}
