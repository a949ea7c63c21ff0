/*
 * From an address in a process to a place in a binary. With symbols.h and debug_info.h, that names
 * any code, with or without a profile:
 *
 *     libdw_load();
 *     struct address_space space = {&binaries, pid};
 *     address_space_read(&space);
 *     struct code_address code = address_space_find(&space, address);
 *     function_name(code.binary, function_start(code.binary, code.address));
 *
 * All of them end the tool when memory runs out.
 */
#pragma once

#include "profile/binary.h"

/* The binaries of any number of processes, each opened once. Zeroed is empty. */
struct binaries {
    struct arena arena;
    struct binary **items;
    size_t count;
};

void binaries_release(struct binaries *binaries);

/* Set the first two members, and zero the rest. */
struct address_space {
    struct binaries *binaries;
    pid_t pid;
    struct mapping *mappings; /* later ones cover earlier ones */
    size_t count;
    struct binary *generated;
};

/* Adds what /proc shows now. */
void address_space_read(struct address_space *space);
/* Adds a mapping of code, and finds its binary. */
void address_space_map(struct address_space *space, struct mapping mapping, const char *path);
/* Gives an empty space the mappings of its parent. */
void address_space_inherit(struct address_space *space, const struct address_space *parent);
/* Leaves it empty, as an exec does. The binaries stay. */
void address_space_clear(struct address_space *space);

struct code_address {
    struct binary *binary; /* NULL if nothing is mapped there */
    uint64_t address;
};

struct code_address address_space_find(const struct address_space *space, uint64_t address);
