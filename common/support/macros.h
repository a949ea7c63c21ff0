/* The few macros that all of the code uses. */
#pragma once

#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* "No such index", in fields and results of type size_t. */
#define NO_INDEX ((size_t)-1)

/* Returns a call's -errno to our own caller. For functions that have nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int try_result = (call);                                                                   \
        if (try_result < 0)                                                                        \
            return try_result;                                                                     \
    } while (0)
