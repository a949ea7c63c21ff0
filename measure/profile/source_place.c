#include "profile/source_place.h"

#include <string.h>
#include <unistd.h>

#include "profile/debug_info.h"
#include "profile/symbols.h"

/* Addresses mostly come from one file after another, so the last stays open. */
static struct binary *binary_at(const char *path)
{
    static struct binary *last;
    struct stat file;
    if (stat(path, &file) < 0 || libdw_load() < 0)
        return NULL;
    if (last && last->inode == file.st_ino && strcmp(last->path, path) == 0 &&
        !binary_has_changed(last))
        return last;
    if (last) {
        debug_info_release(last);
        binary_close(last);
    }
    return last = binary_open(getpid(), &(struct mapping){.inode = file.st_ino}, path);
}

struct source_place source_place_at(const char *path, uint64_t address)
{
    struct binary *binary = binary_at(path);
    if (!binary || !binary_elf(binary))
        return (struct source_place){0};
    const char *inlined[DEEPEST_INLINING];
    size_t depth = inlined_at(binary, address, inlined);
    uint64_t start = function_start(binary, address);
    /* Code at the very start is no inlined call of a region: it is the region's own first line. */
    const char *function = depth && start != address ? inlined[depth - 1]
                           : start && function_has_name(binary, start)
                               ? function_name(binary, start)
                               : NULL;
    struct source_line line = first_source_line_at(binary, address);
    return (struct source_place){function, line.file, line.number};
}
