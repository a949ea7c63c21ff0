#include "profile/address_space.h"

#include <stdlib.h>
#include <sys/sysmacros.h>

#include "cli/message.h"
#include "profile/debug_info.h"
#include "support/text.h"

void binaries_release(struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++) {
        debug_info_release(binaries->items[i]);
        binary_close(binaries->items[i]);
    }
    arena_release(&binaries->arena);
    *binaries = (struct binaries){0};
}

static struct binary *keep(struct binaries *binaries, struct binary *binary)
{
    or_die(ARENA_PUSH(&binaries->arena, binaries->items, binaries->count, binary));
    return binary;
}

static bool holds_generated_code(const struct mapping *mapping, const char *path)
{
    return strcmp(path, "[vdso]") != 0 &&
           (!mapping->inode || text_starts_with(path, "/memfd:") ||
            text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage"));
}

static struct binary *binary_of(struct address_space *space, const struct mapping *mapping,
                                const char *path)
{
    struct binaries *binaries = space->binaries;
    if (holds_generated_code(mapping, path)) {
        if (!space->generated)
            space->generated = keep(binaries, binary_for_generated_code(space->pid));
        return space->generated;
    }
    /* Only an open file keeps its inode from going to another. */
    for (size_t i = binaries->count; i--;) {
        struct binary *known = binaries->items[i];
        if (known->inode == mapping->inode && known->device == mapping->device &&
            text_starts_with(path, known->path) && !binary_has_changed(known) &&
            (known->descriptor >= 0 || known->elf))
            return known;
    }
    return keep(binaries, binary_open(space->pid, mapping, path));
}

void address_space_map(struct address_space *space, struct mapping mapping, const char *path)
{
    mapping.binary = binary_of(space, &mapping, path);
    size_t kept = 0;
    for (size_t i = 0; i < space->count; i++)
        if (space->mappings[i].start < mapping.start || space->mappings[i].end > mapping.end)
            space->mappings[kept++] = space->mappings[i];
    space->mappings = allocated(reallocarray(space->mappings, kept + 1, sizeof mapping));
    space->mappings[kept] = mapping;
    space->count = kept + 1;
}

/* "START-END r-xp OFFSET MAJOR:MINOR INODE PATH" */
static void add_line(struct address_space *space, char *line)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    if (strlen(line) < sizeof " r-xp" || line[3] != 'x')
        return;
    mapping.offset = strtoull(line + sizeof " r-xp", &line, 16);
    unsigned major = (unsigned)strtoul(line, &line, 16);
    mapping.device = makedev(major, (unsigned)strtoul(line + 1, &line, 16));
    mapping.inode = strtoull(line, &line, 10);
    address_space_map(space, mapping, text_trim(line));
}

void address_space_read(struct address_space *space)
{
    char path[32], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/maps", (int)space->pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    for (size_t room; getline(&line, &room, file) > 0;)
        add_line(space, line);
    free(line);
    fclose(file);
}

void address_space_inherit(struct address_space *space, const struct address_space *parent)
{
    if (!parent->count)
        return;
    size_t size = parent->count * sizeof *parent->mappings;
    space->mappings = memcpy(allocated(malloc(size)), parent->mappings, size);
    space->count = parent->count;
}

void address_space_clear(struct address_space *space)
{
    free(space->mappings);
    *space = (struct address_space){space->binaries, .pid = space->pid};
}

struct code_address address_space_find(const struct address_space *space, uint64_t address)
{
    for (size_t i = space->count; i--;) {
        const struct mapping *mapping = &space->mappings[i];
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (!mapping->binary->generator)
            address = binary_address(mapping->binary, address - mapping->start + mapping->offset);
        return (struct code_address){mapping->binary, address};
    }
    return (struct code_address){0};
}
