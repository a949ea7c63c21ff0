/* Finds and calls the functions that an adapter stands in front of. */
#pragma once

#include <link.h>
#include <stdint.h>

/*
 * All of them take only integers and pointers, at most 14, and return at most one. So one type
 * serves for all, whatever an MPI's handles are; the words beyond the real arguments do no harm.
 */
typedef uintptr_t word;
#define WORDS_FROM_THIRD                                                                           \
    word w2, word w3, word w4, word w5, word w6, word w7, word w8, word w9, word w10, word w11,    \
        word w12, word w13
#define PASSED_FROM_THIRD w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13
#define WORDS word w0, word w1, WORDS_FROM_THIRD
#define PASSED w0, w1, PASSED_FROM_THIRD
typedef word wrapped(WORDS);

/* What the code at `caller` would get without us, also in a library that was loaded late; or NULL.
 */
wrapped *lookup_next(const char *name, const void *caller);
/* The same in one library and those that it needs. */
wrapped *lookup_in(const char *library, const char *name);
/* Ends the program if the function is NULL, as the loader would have. */
wrapped *lookup_demand(wrapped *function, const char *name);

static inline wrapped *lookup(wrapped **known, const char *name, const void *caller)
{
    wrapped *function = __atomic_load_n(known, __ATOMIC_ACQUIRE);
    if (!function) {
        function = lookup_demand(lookup_next(name, caller), name);
        __atomic_store_n(known, function, __ATOMIC_RELEASE);
    }
    return function;
}

/* The name of the program or library that holds an address, without its folder; or "". */
const char *file_at(const void *address);

/* A program or library, as the loader has it. */
struct loaded_file {
    const char *path; /* empty for the program, and NULL if no file holds the address */
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
};

/* This does not wait for a library's constructor, which may be waiting for the calling thread. */
struct loaded_file loaded_file_at(const void *address);
