/*
 * A program or library that some process has mapped, or the code that one process has generated.
 * Its file is opened at once, since it may soon be deleted, and read only when it is asked about.
 * Addresses here are the linker's, wherever the binary is loaded.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "profile/libdw.h"
#include "support/arena.h"

/* A stretch of a process's memory that holds code. */
struct mapping {
    uint64_t start, end, offset;
    uint64_t device, inode;
    struct binary *binary;
};

struct binary {
    struct arena arena;
    const char *path, *name; /* "/usr/lib/libm.so.6", "libm.so.6" */
    uint64_t device, inode;
    pid_t generator;  /* of generated code, which has no file; else 0 */
    int descriptor;   /* -1 if the file could not be had */
    struct stat file; /* as at the opening; of generated code, its process's owner and start */

    /* These are filled on first use. */
    bool is_read, is_debug_sought;
    Elf *elf, *debug_elf;
    int debug_descriptor;
    GElf_Phdr *segments;
    size_t segment_count;
    Dwarf_CFI *frames;
    struct symbol_table *symbols;
    struct debug_info *debug_info;
};

/* Never fails: a binary that cannot be read has only its name. */
struct binary *binary_open(pid_t pid, const struct mapping *mapping, const char *path);
struct binary *binary_for_generated_code(pid_t pid);
/* Whether its file has been written to since the opening. */
bool binary_has_changed(const struct binary *binary);
/* Its debug_info must have been released. */
void binary_close(struct binary *binary);

/* Each is NULL if there is none. */
Elf *binary_elf(struct binary *binary);
Elf *binary_separate_debug_elf(struct binary *binary);
const GElf_Phdr *binary_segment(struct binary *binary, uint32_t type);
/* The content from an address on, cut to `*size` bytes or to its segment. It lasts. */
const unsigned char *binary_bytes(struct binary *binary, uint64_t address, size_t *size);
/* What .eh_frame says of an address, to be freed. */
Dwarf_Frame *binary_frame(struct binary *binary, uint64_t address);

/* The address of a place in the file. */
uint64_t binary_address(struct binary *binary, uint64_t offset);
