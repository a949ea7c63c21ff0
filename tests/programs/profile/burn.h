/* Work that stays within the function that asks for it. */
#pragma once

#include "work.h"

#if defined(__clang__)
#define OWN_FUNCTION __attribute__((noinline, aligned(64)))
#else
#define OWN_FUNCTION __attribute__((noinline, noclone, no_icf, aligned(64)))
#endif
#define INLINED __attribute__((always_inline)) static inline

/* Two instructions a round. */
#if defined(__aarch64__)
#define ROUNDS_CODE "1: subs %0, %0, #1\n b.ne 1b"
#else
#define ROUNDS_CODE "1: dec %0\n jnz 1b"
#endif
#define BURN_ROUNDS(count) __asm__ volatile(ROUNDS_CODE : "+r"(*(uint64_t[]){count}) : : "cc")

/* Uses this much CPU time, however busy the host is. */
#define BURN_MS(ms)                                                                                \
    for (uint64_t end_ns = thread_cpu_ns() + 1000000 * (ms); thread_cpu_ns() < end_ns;)            \
    BURN_ROUNDS(500000)
