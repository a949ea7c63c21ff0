/* What DWARF knows of an address: its line of source, and the functions that are inlined there. */
#pragma once

#include "profile/binary.h"

enum { DEEPEST_INLINING = 32 };

/* Texts last as long as the binary. */
struct source_line {
    const char *file; /* NULL if it is not known */
    unsigned number;
};

struct source_line source_line_at(struct binary *binary, uint64_t address);
/* At a function's start that is its head, and not a statement that begins there too. */
struct source_line first_source_line_at(struct binary *binary, uint64_t address);
/* Fills in the names from the outermost on, and gives their number. */
size_t inlined_at(struct binary *binary, uint64_t address, const char *names[DEEPEST_INLINING]);

void debug_info_release(struct binary *binary);
