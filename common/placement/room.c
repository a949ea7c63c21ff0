#include "placement/room.h"

#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

enum { MOST_FILE_BYTES = 256 << 20 };

static int64_t bytes_of(const char *meminfo, const char *label)
{
    return (int64_t)text_number_after(meminfo, label) * 1024;
}

bool room_read_node(unsigned node, struct node_memory *memory)
{
    struct arena arena = {0};
    char path[64], *text;
    snprintf(path, sizeof path, "/sys/devices/system/node/node%u/meminfo", node);
    bool known = file_read_text(&arena, path, MOST_FILE_BYTES, &text) == 0;
    if (known) {
        int64_t cached = bytes_of(text, " Active(file):") + bytes_of(text, " Inactive(file):");
        int64_t held =
            bytes_of(text, " Dirty:") + bytes_of(text, " Writeback:") + bytes_of(text, " Mapped:");
        *memory = (struct node_memory){.total = bytes_of(text, " MemTotal:"),
                                       .free = bytes_of(text, " MemFree:"),
                                       .droppable = MAX(cached - held, 0)};
    }
    arena_release(&arena);
    return known;
}

/* The pages that a zone keeps from programs: its high watermark and its largest protection. */
static int64_t zone_reserve_pages(const char *zone)
{
    const char *protections = strstr(zone, "protection: (");
    int64_t protection = 0;
    for (const char *c = protections; c && *c && *c != ')'; c++)
        if (*c == ' ')
            protection = MAX(protection, strtoll(c, NULL, 10));
    return (int64_t)MIN(text_number_after(zone, " high ") + (uint64_t)protection,
                        text_number_after(zone, " managed "));
}

int64_t room_node_reserve(unsigned node)
{
    struct arena arena = {0};
    char heading[32], *text;
    snprintf(heading, sizeof heading, "Node %u, zone", node);
    int64_t pages = 0;
    if (file_read_text(&arena, "/proc/zoneinfo", MOST_FILE_BYTES, &text) == 0)
        for (const char *zone = text; (zone = strstr(zone, heading)); zone++)
            pages += zone_reserve_pages(zone);
    arena_release(&arena);
    return pages * sysconf(_SC_PAGESIZE);
}

static int add_with_ancestors(struct arena *arena, const char *mount, const char *group,
                              struct cgroups *cgroups)
{
    for (const char *end = strchr(group, '\0'); end; end = memrchr(group, '/', end - group)) {
        const char **folder = ARENA_APPEND(arena, cgroups->folders, cgroups->count);
        if (!folder || !(*folder = arena_printf(arena, "%s%.*s", mount, (int)(end - group), group)))
            return error_no_memory();
    }
    return 0;
}

int room_find_cgroups(struct arena *arena, struct cgroups *cgroups)
{
    *cgroups = (struct cgroups){0};
    char *text;
    if (file_read_text(arena, "/proc/self/cgroup", MOST_FILE_BYTES, &text) < 0)
        return 0;
    const char *unified = NULL, *legacy = NULL;
    struct lines lines = lines_of(text);
    for (char *line; (line = lines_next(&lines));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && !*controllers)
            unified = line;
        else if (line && strstr(controllers, "memory"))
            legacy = line;
    }
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return error_from_errno("cannot find this job's memory limit");
    int result = 0;
    for (struct mntent *mount; result == 0 && (mount = getmntent(mounts));) {
        if (unified && strcmp(mount->mnt_type, "cgroup2") == 0)
            result = add_with_ancestors(arena, mount->mnt_dir, unified, cgroups);
        else if (legacy && strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "memory"))
            result = add_with_ancestors(arena, mount->mnt_dir, legacy, cgroups);
    }
    endmntent(mounts);
    return result;
}

static bool read_figure(const char *folder, const char *name, long long *value)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/memory.%s", folder, name);
    return file_read_integer(path, value);
}

int64_t room_in_cgroups(const struct cgroups *cgroups)
{
    static const char *const files[][2] = {
        {"max", "current"},
        {"high", "current"},
        {"limit_in_bytes", "usage_in_bytes"},
    };
    int64_t room = INT64_MAX;
    for (size_t i = 0; i < cgroups->count; i++) {
        for (size_t k = 0; k < LENGTH(files); k++) {
            long long limit, used;
            if (read_figure(cgroups->folders[i], files[k][0], &limit) &&
                read_figure(cgroups->folders[i], files[k][1], &used))
                room = MIN(room, limit - used);
        }
    }
    return room;
}

bool room_is_short_of(const struct idset *nodes)
{
    struct arena arena = {0};
    struct cgroups cgroups;
    int64_t room = room_find_cgroups(&arena, &cgroups) == 0 ? room_in_cgroups(&cgroups) : INT64_MAX;
    arena_release(&arena);
    IDSET_FOR_EACH (node, nodes) {
        struct node_memory memory;
        if (room_read_node((unsigned)node, &memory) && room < memory.free + memory.droppable)
            return true;
    }
    return false;
}
