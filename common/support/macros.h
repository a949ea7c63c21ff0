/* The few macros that all of the code uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
/* The linker puts these together, so that a reading needs fewer pages after its system call. */
#define HOT __attribute__((hot))

/* "No such index", in fields and results of type size_t. */
#define NO_INDEX ((size_t)-1)

/* What qsort() wants to know of two numbers: -1, 0 or 1. It evaluates each twice. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* For words that other threads read while we write them. Both are plain moves. */
#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define STORE(word, value) __atomic_store_n(&(word), (value), __ATOMIC_RELAXED)
/* Only the word's single writer may use this. */
#define ADD(word, amount) STORE(word, (word) + (amount))

/* Returns a call's -errno to our own caller. For functions that have nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int try_result = (call);                                                                   \
        if (try_result < 0)                                                                        \
            return try_result;                                                                     \
    } while (0)

/* How far a value that should only grow has grown. */
static inline uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}
