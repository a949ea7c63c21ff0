/* elfutils' libdw and libelf, loaded on request so that nothing else pays for them. */
#pragma once

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X)                                                                         \
    X(elf_version) X(elf_begin) X(elf_memory) X(elf_end) X(elf_kind) X(elf_getphdrnum)             \
    X(elf_nextscn) X(elf_getdata) X(elf_getdata_rawchunk) X(elf_strptr) X(elf_getshdrstrndx)       \
    X(gelf_getphdr) X(gelf_getshdr) X(gelf_getsym)                                                 \
    X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink)                                           \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_nextcu) X(dwarf_offdie) X(dwarf_ranges)                \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr_integrate) X(dwarf_formstring)     \
    X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno)                                           \
    X(dwarf_getsrclines) X(dwarf_onesrcline) X(dwarf_lineaddr) X(dwarf_lineendsequence)            \
    X(dwarf_getcfi_elf) X(dwarf_cfi_end) X(dwarf_cfi_addrframe) X(dwarf_frame_info)                \
    X(dwarf_frame_cfa) X(dwarf_frame_register)
/* clang-format on */

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define LIBDW_MEMBER(name) __typeof__(name) *name;
extern struct libdw {
    LIBDW_FUNCTIONS(LIBDW_MEMBER)
} libdw;

/* Fills `libdw`, or fails with a message that says what to install. Calling it again is cheap. */
int libdw_load(void);
