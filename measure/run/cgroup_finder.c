#include "run/cgroup_finder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define WILDCARDS "*?["

/* perf_event belongs to version 2, unless a hierarchy of version 1 has taken it. */
static int find_mount(struct arena *arena, const char **mount)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return error_from_errno("--cgroup: cannot read /proc/self/mounts");
    char chosen[PATH_MAX] = "";
    bool is_version_1 = false;
    for (struct mntent *entry; !is_version_1 && (entry = getmntent(table));) {
        is_version_1 = strcmp(entry->mnt_type, "cgroup") == 0 && hasmntopt(entry, "perf_event");
        /* An earlier mount may lie hidden under a later one. */
        if (is_version_1 ||
            (strcmp(entry->mnt_type, "cgroup2") == 0 && (!*chosen || access(chosen, F_OK) < 0)))
            snprintf(chosen, sizeof chosen, "%s", entry->mnt_dir);
    }
    endmntent(table);
    if (!*chosen)
        return error_set(ENOENT, "--cgroup: no hierarchy that perf_event goes by is mounted; "
                                 "mount cgroup2, or version 1 with the option perf_event");
    return (*mount = arena_strdup(arena, chosen)) ? 0 : error_no_memory();
}

bool path_lies_in(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

/* The path below the mount point, with one slash before each name. */
static int tidy_pattern(const struct cgroup_finder *finder, struct arena *arena, const char *typed,
                        const char **pattern)
{
    if (strlen(typed) >= PATH_MAX)
        return error_set(ENAMETOOLONG, "--cgroup: a path or pattern may have at most %d bytes",
                         PATH_MAX - 1);
    bool is_full = path_lies_in(typed, finder->mount);
    if (!is_full && path_lies_in(typed, "/sys/fs/cgroup"))
        return error_set(EINVAL, "--cgroup: %s is not in %s, the hierarchy that perf_event goes by",
                         typed, finder->mount);
    *pattern = "";
    const char *name = typed + (is_full ? strlen(finder->mount) : 0);
    for (size_t length; *(name += strspn(name, "/")); name += length) {
        length = strcspn(name, "/");
        if (length <= 2 && strspn(name, ".") == length)
            return error_set(EINVAL, "--cgroup: write %s without '.' and '..'", typed);
        if (!(*pattern = arena_printf(arena, "%s/%.*s", *pattern, (int)length, name)))
            return error_no_memory();
    }
    return **pattern ? 0 : error_set(EINVAL, "--cgroup: '%s' is the root; use --system", typed);
}

static int check_exists(const struct cgroup_finder *finder, const char *pattern)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s%s", finder->mount, pattern);
    if (strpbrk(pattern, WILDCARDS) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return 0;
    return error_set(ENOENT,
                     "there is no cgroup %s; /proc/PID/cgroup names that of a process, and with -t "
                     "or a pattern measure waits for it",
                     path);
}

int cgroup_finder_open(struct cgroup_finder *finder, struct arena *arena,
                       const char *const *patterns, size_t count, bool waits)
{
    *finder = (struct cgroup_finder){.patterns = ARENA_NEW(arena, const char *, count),
                                     .pattern_count = count,
                                     .changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    if (!finder->patterns)
        return error_no_memory();
    TRY(find_mount(arena, &finder->mount));
    for (size_t i = 0; i < count; i++) {
        TRY(tidy_pattern(finder, arena, patterns[i], &finder->patterns[i]));
        if (!waits)
            TRY(check_exists(finder, finder->patterns[i]));
    }
    return 0;
}

void cgroup_finder_close(struct cgroup_finder *finder)
{
    if (finder->pattern_count && finder->changes >= 0)
        close(finder->changes);
    free(finder->watches);
}

bool cgroup_finder_has_news(struct cgroup_finder *finder)
{
    char events[4096];
    bool has_news = false;
    while (finder->changes >= 0 && read(finder->changes, events, sizeof events) > 0)
        has_news = true;
    return has_news;
}

struct cgroup_search {
    struct cgroup_finder *finder;
    struct arena *arena;
    struct found_cgroups *found;
    int *watches;
    size_t watch_count;
};

/* systemd's names hold backslashes, so those stand for themselves. */
static bool is_wanted(const struct dirent *entry, const char *wanted)
{
    return entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
           strcmp(entry->d_name, "..") != 0 &&
           (strcmp(entry->d_name, wanted) == 0 ||
            fnmatch(wanted, entry->d_name, FNM_NOESCAPE) == 0);
}

/* The watch comes before the listing, so that no new cgroup escapes both. */
static int list_children(struct cgroup_search *search, const char *parent, const char *wanted,
                         struct found_cgroups *children)
{
    struct arena *arena = search->arena;
    const char *path = arena_printf(arena, "%s%s", search->finder->mount, parent);
    if (!path)
        return error_no_memory();
    int watch = inotify_add_watch(search->finder->changes, path, IN_CREATE | IN_DELETE | IN_MOVE);
    if (watch >= 0)
        TRY(ARENA_PUSH(arena, search->watches, search->watch_count, watch));
    else
        search->finder->is_unsure = true;
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || errno == ENODEV || errno == EACCES
                   ? 0
                   : error_from_errno("cannot list %s", path);
    int result = 0;
    for (const struct dirent *entry; result >= 0 && (entry = readdir(folder));) {
        /* Whoever owns a cgroup can give a child a name so long that no path leads to it. */
        if (!is_wanted(entry, wanted) || strlen(path) + 1 + strlen(entry->d_name) >= PATH_MAX)
            continue;
        struct found_cgroup child = {arena_printf(arena, "%s/%s", parent, entry->d_name),
                                     entry->d_ino};
        result = child.path ? ARENA_PUSH(arena, children->items, children->count, child)
                            : error_no_memory();
    }
    closedir(folder);
    return result;
}

/* One level after the other. */
static int follow_pattern(struct cgroup_search *search, const char *pattern)
{
    struct found_cgroups level = {&(struct found_cgroup){.path = ""}, 1};
    for (size_t length; *pattern++; pattern += length) {
        const char *wanted = arena_strndup(search->arena, pattern, length = strcspn(pattern, "/"));
        struct found_cgroups below = {0};
        if (!wanted)
            return error_no_memory();
        for (size_t i = 0; i < level.count; i++)
            TRY(list_children(search, level.items[i].path, wanted, &below));
        level = below;
    }
    for (size_t i = 0; i < level.count; i++)
        TRY(ARENA_PUSH(search->arena, search->found->items, search->found->count, level.items[i]));
    return 0;
}

/* The kernel does not end the watch of a removed cgroup, and would keep its inode for good. */
static int replace_watches(struct cgroup_finder *finder, const struct cgroup_search *search)
{
    int *watches = calloc(search->watch_count + 1, sizeof *watches);
    if (!watches)
        return error_no_memory();
    for (size_t i = 0; i < search->watch_count; i++)
        watches[i] = search->watches[i];
    for (size_t i = 0; i < finder->watch_count; i++) {
        bool stays = false;
        for (size_t j = 0; j < search->watch_count && !stays; j++)
            stays = watches[j] == finder->watches[i];
        if (!stays)
            inotify_rm_watch(finder->changes, finder->watches[i]);
    }
    free(finder->watches);
    finder->watches = watches;
    finder->watch_count = search->watch_count;
    return 0;
}

static int by_path(const void *a, const void *b)
{
    return strverscmp(((const struct found_cgroup *)a)->path,
                      ((const struct found_cgroup *)b)->path);
}

int cgroup_finder_search(struct cgroup_finder *finder, struct arena *arena,
                         struct found_cgroups *found)
{
    struct cgroup_search search = {finder, arena, .found = found};
    *found = (struct found_cgroups){0};
    finder->is_unsure = false;
    for (size_t i = 0; i < finder->pattern_count; i++)
        TRY(follow_pattern(&search, finder->patterns[i]));
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, by_path);
    size_t distinct = 0;
    for (size_t i = 0; i < found->count; i++)
        if (!distinct || by_path(&found->items[distinct - 1], &found->items[i]) != 0)
            found->items[distinct++] = found->items[i];
    found->count = distinct;
    return replace_watches(finder, &search);
}

/* Version 2 has .../slurmstepd.scope/job_42, and version 1 /slurm/uid_1000/job_42. */
const char *cgroup_job_digits(const char *path, size_t *length)
{
    const char *slurm = strstr(path, "slurm"), *job = slurm ? strstr(slurm, "/job_") : NULL;
    if (!job)
        return NULL;
    job += strlen("/job_");
    *length = strspn(job, "0123456789");
    return *length && (!job[*length] || job[*length] == '/') ? job : NULL;
}
