/* Where an address of a program or library lies in its source. */
#pragma once

#include <stdint.h>

/* A text is NULL if nothing tells it. */
struct source_place {
    const char *function, *file;
    unsigned line;
};

/* The address is the linker's. The texts last until the next call. */
struct source_place source_place_at(const char *path, uint64_t address);
