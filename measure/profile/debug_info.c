#include "profile/debug_info.h"

#include <dwarf.h>

#include "cli/message.h"
#include "profile/names.h"

enum { DEEPEST_ENTRY = 256 };

struct inlined_range {
    uint64_t start, end;
    Dwarf_Die entry;
    const char *name; /* once it has been asked for */
};

struct source_unit {
    Dwarf_Die entry;
    bool is_walked;
    struct inlined_range *inlined; /* each before those within it */
    size_t inlined_count;
};

struct unit_range {
    uint64_t start, end;
    struct source_unit *unit;
};

struct debug_info {
    Dwarf *dwarf;
    struct unit_range *ranges;
    size_t range_count;
};

/* The units are listed here, since Clang writes no .debug_aranges for libdw to find them by. */
static void list_units(struct arena *arena, struct debug_info *info)
{
    size_t head;
    for (Dwarf_Off offset = 0, next;
         libdw.dwarf_nextcu(info->dwarf, offset, &next, &head, NULL, NULL, NULL) == 0;
         offset = next) {
        struct source_unit *unit = allocated(ARENA_NEW(arena, struct source_unit, 1));
        if (!libdw.dwarf_offdie(info->dwarf, offset + head, &unit->entry))
            continue;
        Dwarf_Addr base, start, end;
        /* Code that the linker has dropped is left at 0. */
        for (ptrdiff_t at = 0;
             (at = libdw.dwarf_ranges(&unit->entry, at, &base, &start, &end)) > 0;)
            if (start)
                or_die(ARENA_PUSH(arena, info->ranges, info->range_count, {start, end, unit}));
    }
}

static Dwarf *read_dwarf(Elf *elf)
{
    return elf ? libdw.dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
}

static struct source_unit *unit_at(struct binary *binary, uint64_t address)
{
    struct debug_info *info = binary->debug_info;
    if (!info) {
        info = binary->debug_info = allocated(ARENA_NEW(&binary->arena, struct debug_info, 1));
        info->dwarf = read_dwarf(binary_separate_debug_elf(binary));
        if (!info->dwarf && !binary_has_changed(binary))
            info->dwarf = read_dwarf(binary_elf(binary));
        if (info->dwarf)
            list_units(&binary->arena, info);
    }
    for (size_t i = 0; i < info->range_count; i++)
        if (address >= info->ranges[i].start && address < info->ranges[i].end)
            return info->ranges[i].unit;
    return NULL;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(entry, name, &attribute));
}

static struct source_line describe_line(struct binary *binary, struct source_unit *unit,
                                        Dwarf_Line *line)
{
    const char *file = line ? libdw.dwarf_linesrc(line, NULL, NULL) : NULL;
    int number;
    if (!file || libdw.dwarf_lineno(line, &number) < 0 || number <= 0)
        return (struct source_line){0};
    const char *folder = text_of(&unit->entry, DW_AT_comp_dir);
    if (*file != '/' && folder && *folder == '/')
        file = allocated(arena_printf(&binary->arena, "%s/%s", folder, file));
    return (struct source_line){file, (unsigned)number};
}

struct source_line source_line_at(struct binary *binary, uint64_t address)
{
    struct source_unit *unit = unit_at(binary, address);
    return describe_line(binary, unit, unit ? libdw.dwarf_getsrc_die(&unit->entry, address) : NULL);
}

struct source_line first_source_line_at(struct binary *binary, uint64_t address)
{
    struct source_unit *unit = unit_at(binary, address);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || libdw.dwarf_getsrclines(&unit->entry, &lines, &count) != 0)
        return (struct source_line){0};
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = libdw.dwarf_onesrcline(lines, i);
        Dwarf_Addr start;
        bool is_end;
        if (libdw.dwarf_lineaddr(line, &start) == 0 && start == address &&
            libdw.dwarf_lineendsequence(line, &is_end) == 0 && !is_end)
            return describe_line(binary, unit, line);
    }
    return source_line_at(binary, address);
}

/* All entries are visited, as GCC nests an OpenMP region in a parent whose code lies elsewhere. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static void walk(struct arena *arena, struct source_unit *unit, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die entry;
    if (depth > DEEPEST_ENTRY || libdw.dwarf_child(parent, &entry) != 0)
        return;
    do {
        bool is_inlined = libdw.dwarf_tag(&entry) == DW_TAG_inlined_subroutine;
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0;
             is_inlined && (at = libdw.dwarf_ranges(&entry, at, &base, &start, &end)) > 0;)
            or_die(
                ARENA_PUSH(arena, unit->inlined, unit->inlined_count, {start, end, entry, NULL}));
        walk(arena, unit, &entry, depth + 1);
    } while (libdw.dwarf_siblingof(&entry, &entry) == 0);
}

/* Only a C++ symbol says more than the plain name. */
static const char *name_of(struct arena *arena, Dwarf_Die *entry)
{
    const char *symbol = text_of(entry, DW_AT_linkage_name), *name = text_of(entry, DW_AT_name);
    if (symbol && (!name || strncmp(symbol, "_Z", 2) == 0))
        name = symbol;
    return source_name(arena, name ? name : "");
}

size_t inlined_at(struct binary *binary, uint64_t address, const char *names[DEEPEST_INLINING])
{
    struct source_unit *unit = unit_at(binary, address);
    if (!unit)
        return 0;
    if (!unit->is_walked)
        walk(&binary->arena, unit, &unit->entry, 0);
    unit->is_walked = true;
    size_t count = 0;
    for (size_t i = 0; i < unit->inlined_count && count < DEEPEST_INLINING; i++) {
        struct inlined_range *range = &unit->inlined[i];
        if (address < range->start || address >= range->end)
            continue;
        if (!range->name)
            range->name = name_of(&binary->arena, &range->entry);
        /* Clang wraps the body of an OpenMP region in a function of its own. */
        if (*range->name && *range->name != '.')
            names[count++] = range->name;
    }
    return count;
}

void debug_info_release(struct binary *binary)
{
    if (binary->debug_info && binary->debug_info->dwarf)
        libdw.dwarf_end(binary->debug_info->dwarf);
    binary->debug_info = NULL;
}
