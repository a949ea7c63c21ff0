#include "events/tracepoints.h"

#include <fnmatch.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#define USUAL_MOUNT "/sys/kernel/tracing"
#define WILDCARDS "*?["
#define IN_SUBSYSTEM "abcdefghijklmnopqrstuvwxyz0123456789_-]!" WILDCARDS
#define IN_NAME IN_SUBSYSTEM "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool tracepoint_has_form(const char *text)
{
    size_t length = strspn(text, IN_SUBSYSTEM);
    if (!length || text[length] != ':')
        return false;
    const char *name = text + length + 1;
    return *name && !name[strspn(name, IN_NAME)];
}

bool tracepoint_is_pattern(const char *text)
{
    return tracepoint_has_form(text) && strpbrk(text, WILDCARDS);
}

/* The list of mounts also has those that a later one hides. */
static bool is_covered(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type != TRACEFS_MAGIC;
}

/* Where tracefs is mounted, or NULL. Within debugfs it appears only when it is entered. */
static const char *find_tracefs(struct arena *arena)
{
    if (access(USUAL_MOUNT "/events", F_OK) == 0 || errno == EACCES)
        return USUAL_MOUNT;
    if (access("/sys/kernel/debug/tracing/events", F_OK) == 0)
        return "/sys/kernel/debug/tracing";
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    const char *found = NULL;
    struct mntent entry;
    char line[PATH_MAX];
    while (mounts && !found && getmntent_r(mounts, &entry, line, sizeof line))
        if (strcmp(entry.mnt_type, "tracefs") == 0 && !is_covered(entry.mnt_dir))
            found = arena_strdup(arena, entry.mnt_dir);
    if (mounts)
        endmntent(mounts);
    return found;
}

/* The folder of subsystems, or NULL. A saved machine has none. */
static const char *find_events(const struct encoder *encoder)
{
    const char *mount = encoder->catalog->machine->live ? find_tracefs(encoder->arena) : NULL;
    return mount ? arena_printf(encoder->arena, "%s/events", mount) : NULL;
}

static struct gap denial(struct arena *arena)
{
    const char *mount = find_tracefs(arena);
    return (struct gap){
        CW_STATUS_DENIED, "this user may not read tracefs, which names the tracepoints",
        arena_printf(arena, "Allow it with: sudo sh -c 'chmod go+x %s; chmod -R go+rX %s/events'",
                     mount ? mount : USUAL_MOUNT, mount ? mount : USUAL_MOUNT)};
}

struct gap tracepoints_gap(const struct encoder *encoder)
{
    if (!encoder->catalog->machine->live)
        return (struct gap){CW_STATUS_UNSUPPORTED, "a saved machine does not list its tracepoints",
                            "Use --explain on the machine itself."};
    const char *events = find_events(encoder);
    if (!events)
        return (struct gap){CW_STATUS_UNSUPPORTED,
                            "tracefs, which names the tracepoints, is not mounted",
                            "Mount it with: sudo mount -t tracefs nodev " USUAL_MOUNT};
    return access(events, R_OK | X_OK) == 0 ? (struct gap){0} : denial(encoder->arena);
}

int encode_tracepoint(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    const char *events = tracepoint_has_form(name) ? find_events(encoder) : NULL;
    if (!events)
        return 0;
    int length = (int)strcspn(name, ":");
    const char *path =
        arena_printf(encoder->arena, "%s/%.*s/%s/id", events, length, name, name + length + 1);
    if (!path)
        return error_no_memory();
    if (access(path, F_OK) < 0)
        return 0;
    long long id;
    if (!file_read_integer(path, &id)) {
        encoding->event.gap = denial(encoder->arena);
        return 1;
    }
    /* Those of system calls fire with the caller's registers, and so count in user mode. */
    encoding->needs_kernel = !text_starts_with(name, "syscalls:");
    TRY(encode_in_kernel(encoder, PERF_TYPE_TRACEPOINT, (struct code){.config = {(uint64_t)id}},
                         encoding));
    return 1;
}

static int add_matches(struct arena *arena, const char *events, const char *subsystem,
                       const char *pattern, const char ***names, size_t *count)
{
    char path[PATH_MAX];
    const char **all;
    size_t all_count;
    snprintf(path, sizeof path, "%s/%s", events, subsystem);
    /* Beside the subsystems and their tracepoints lie files, which have no id. */
    if (file_list(arena, path, &all, &all_count) < 0)
        return 0;
    for (size_t i = 0; i < all_count; i++) {
        snprintf(path, sizeof path, "%s/%s/%s/id", events, subsystem, all[i]);
        if (fnmatch(pattern, all[i], 0) != 0 || access(path, F_OK) < 0)
            continue;
        const char *name = arena_printf(arena, "%s:%s", subsystem, all[i]);
        TRY(name ? ARENA_PUSH(arena, *names, *count, name) : error_no_memory());
    }
    return 0;
}

int tracepoints_matching(const struct encoder *encoder, const char *pattern, const char ***names,
                         size_t *count)
{
    struct arena *arena = encoder->arena;
    *names = NULL;
    *count = 0;
    const char *events = find_events(encoder), **subsystems;
    size_t length = strcspn(pattern, ":"), subsystem_count;
    const char *wanted = arena_strndup(arena, pattern, length);
    if (!wanted)
        return error_no_memory();
    if (!events || file_list(arena, events, &subsystems, &subsystem_count) < 0)
        return 0;
    for (size_t i = 0; i < subsystem_count; i++)
        if (fnmatch(wanted, subsystems[i], 0) == 0)
            TRY(add_matches(arena, events, subsystems[i], pattern + length + 1, names, count));
    return 0;
}
