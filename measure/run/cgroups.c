#include "run/cgroups.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counting/rows.h"
#include "support/file.h"
#include "support/text.h"

/* Any more that are closed share one row, so that a run of months does not grow. */
enum { MOST_CLOSED_ROWS = 256 };
static const char OTHERS[] = "others";
static const double NOTABLE_MISSED_SECONDS = 0.01, NOTABLE_MISSED_SHARE = 0.01;

static const struct gap none_there = {CW_STATUS_NOT_COUNTED, "no cgroup matches --cgroup",
                                      "/proc/PID/cgroup names that of a process."};
static const struct gap late = {
    CW_STATUS_PARTIAL, "a new cgroup had done some work before its counters were open", NULL};

static void close_cgroup(struct counted_cgroup *cgroup)
{
    counter_set_close(&cgroup->set);
    descriptors_close(&cgroup->target.folder, 1);
    free(cgroup);
}

static int name_cgroup(struct counted_cgroup *cgroup, const char *path)
{
    struct arena *arena = &cgroup->set.arena;
    size_t length;
    const char *digits = cgroup_job_digits(path, &length);
    cgroup->path = arena_strdup(arena, path);
    cgroup->job = digits ? arena_strndup(arena, digits, length) : NULL;
    cgroup->target.scope = digits ? arena_printf(arena, "job%s", digits) : cgroup->path;
    return cgroup->path && cgroup->target.scope && !cgroup->job == !digits ? 0 : error_no_memory();
}

static int open_set(const struct run_cgroups *cgroups, struct counted_cgroup *cgroup,
                    const char *path)
{
    const struct counter_set *pattern = cgroups->progress->set;
    struct counter_set *set = &cgroup->set;
    *set = (struct counter_set){pattern->layout, pattern->cpus, .follows_cpus = true,
                                .takes_turns = pattern->takes_turns, .cgroup = &cgroup->target};
    TRY(name_cgroup(cgroup, path));
    TRY(counter_set_add_cpus(set));
    cgroup->marked = counter_set_new_reading(set);
    cgroup->latest = counter_set_new_reading(set);
    return cgroup->marked && cgroup->latest ? 0 : error_no_memory();
}

/* The path may be another cgroup's by now, so its inode is asked for again. */
static int open_folder(const struct run_cgroups *cgroups, struct counted_cgroup *cgroup,
                       const struct found_cgroup *found)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s%s", cgroups->finder.mount, found->path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        folder = error_negative_errno();
    cgroup->inode = folder >= 0 && fstat(folder, &status) == 0 ? status.st_ino : found->inode;
    return folder;
}

/* A cgroup for which the descriptors run out gets none, and some are always left for the report. */
static int open_within_limit(const struct run_cgroups *cgroups, struct counted_cgroup *cgroup,
                             const struct found_cgroup *found)
{
    int spare[4];
    for (size_t i = 0; i < LENGTH(spare); i++)
        spare[i] = open("/", O_PATH | O_CLOEXEC);
    cgroup->target.folder = open_folder(cgroups, cgroup, found);
    int result = open_set(cgroups, cgroup, found->path);
    if (result >= 0 && counter_set_error(&cgroup->set) == -EMFILE) {
        counter_set_close(&cgroup->set);
        descriptors_close(&cgroup->target.folder, 1);
        cgroup->target.folder = -EMFILE;
        result = open_set(cgroups, cgroup, found->path);
    }
    descriptors_close(spare, LENGTH(spare));
    return result;
}

/* The kernel has the same answer for an unknown event and for a cgroup that is no more. */
static bool has_vanished(const struct counted_cgroup *cgroup)
{
    return counter_set_error(&cgroup->set) == -ENOENT &&
           faccessat(cgroup->target.folder, "cgroup.procs", F_OK, 0) < 0;
}

/* Only version 2 tells this; it is the file's first line. */
static double used_cpu_seconds(const struct run_cgroups *cgroups, const char *path)
{
    char file[PATH_MAX], line[64];
    snprintf(file, sizeof file, "%s%s/cpu.stat", cgroups->finder.mount, path);
    return file_read_value(file, line, sizeof line)
               ? (double)text_number_after(line, "usage_usec ") / 1e6
               : 0;
}

static int add_cgroup(struct run_cgroups *cgroups, const struct found_cgroup *found, uint64_t on_ns)
{
    const struct progress *progress = cgroups->progress;
    struct counted_cgroup *cgroup = calloc(1, sizeof *cgroup), **end = &cgroups->first;
    if (!cgroup)
        return error_no_memory();
    int result = open_within_limit(cgroups, cgroup, found);
    if (result < 0 || has_vanished(cgroup)) {
        close_cgroup(cgroup);
        return result;
    }
    cgroup->from_ns = on_ns;
    cgroup->is_detail = progress->request->system;
    for (; *end; end = &(*end)->next)
        cgroup->is_detail |= !(*end)->is_gone && path_lies_in(found->path, (*end)->path);
    *end = cgroup;
    counter_set_yield(&cgroup->set, progress->group, progress->set->is_yielding);
    if (progress->set->is_on) {
        counter_set_switch(&cgroup->set, progress->group, true);
        cgroup->missed_seconds = used_cpu_seconds(cgroups, found->path);
    }
    return 0;
}

/* Takes it out of what was found, so that only the new ones stay there. */
static bool is_still_there(const struct counted_cgroup *cgroup, struct found_cgroups *found)
{
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i].inode == cgroup->inode && found->items[i].path) {
            found->items[i].path = NULL;
            return true;
        }
    }
    return false;
}

static int update(struct run_cgroups *cgroups, struct arena *scratch, uint64_t on_ns)
{
    struct found_cgroups found;
    TRY(cgroup_finder_search(&cgroups->finder, scratch, &found));
    FOR_EACH_CGROUP (cgroup, cgroups) {
        if (!cgroup->is_gone && !is_still_there(cgroup, &found)) {
            cgroup->is_gone = true;
            cgroup->until_ns = on_ns;
        }
    }
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].path)
            TRY(add_cgroup(cgroups, &found.items[i], on_ns));
    return 0;
}

int cgroups_update(struct run_cgroups *cgroups, uint64_t on_ns)
{
    struct arena scratch = {0};
    int result = update(cgroups, &scratch, on_ns);
    arena_release(&scratch);
    return result;
}

int cgroups_open(struct run_cgroups *cgroups, const struct progress *progress)
{
    const struct run_request *request = progress->request;
    cgroups->progress = progress;
    TRY(cgroup_finder_open(&cgroups->finder, &cgroups->store.arena, request->cgroups,
                           request->cgroup_count, request->interval_ns));
    cgroups->closed = ARENA_NEW(&cgroups->store.arena, struct section, progress->run->group_count);
    if (!cgroups->closed)
        return error_no_memory();
    for (size_t i = 0; i < progress->run->group_count; i++)
        cgroups->closed[i].group = i;
    return cgroups_update(cgroups, 0);
}

void cgroups_close(struct run_cgroups *cgroups)
{
    for (struct counted_cgroup *cgroup; (cgroup = cgroups->first);) {
        cgroups->first = cgroup->next;
        close_cgroup(cgroup);
    }
    cgroup_finder_close(&cgroups->finder);
    arena_release(&cgroups->store.arena);
}

static struct row *find_row(const struct section *section, const struct row *like)
{
    for (size_t i = 0; i < section->row_count; i++) {
        struct row *row = &section->rows[i];
        if (row->kind == SCOPE_CGROUP && row->is_detail == like->is_detail &&
            strcmp(row->scope, like->scope) == 0)
            return row;
    }
    return NULL;
}

/* A cgroup that was made again, as when a service restarts, shares the row of the earlier one. */
static int merge_row(struct cw_result *store, const struct run *run, struct section *section,
                     const struct row *added)
{
    struct row *row = find_row(section, added);
    if (!row) {
        if (!(row = section_add_row(store, run, section, SCOPE_CGROUP, added->scope)) ||
            (added->cgroup && !(row->cgroup = text_printable(&store->arena, added->cgroup))) ||
            (added->job && !(row->job = arena_strdup(&store->arena, added->job))))
            return error_no_memory();
        row->is_detail = added->is_detail;
    }
    row->seconds = fmin(row->seconds + added->seconds, section->seconds);
    for (size_t i = 0; i < run->groups[section->group].event_count; i++) {
        struct count_sum sum = {0};
        const struct gap *kept = row->counts[i].gap;
        count_sum_add(&sum, &row->counts[i]);
        count_sum_add(&sum, &added->counts[i]);
        row->counts[i] = count_sum_result(&sum);
        if (row->counts[i].gap != kept)
            TRY(count_keep(&store->arena, &row->counts[i]));
    }
    return 0;
}

/* Beside the node, CPU time is the CPUs' busy time. For a cgroup that is its tasks' clock. */
static void set_busy_time(const struct group *group, struct row *row)
{
    size_t busy = group_find_event(group, "busy-time"),
           clock = group_find_event(group, "task-clock");
    if (busy != NO_INDEX && clock != NO_INDEX)
        row->counts[busy] = row->counts[clock];
}

/* Adds its counts from `since_ns` to `on_ns`; all of them, unless the section is an interval. */
static int add_row(struct run_cgroups *cgroups, struct counted_cgroup *cgroup,
                   struct cw_result *store, struct section *section, uint64_t since_ns,
                   uint64_t on_ns)
{
    const struct run *run = cgroups->progress->run;
    uint64_t ns =
        growth(MAX(since_ns, cgroup->from_ns), cgroup->is_gone ? cgroup->until_ns : on_ns);
    if (!ns)
        return 0;
    struct cw_result scratch = {0};
    struct section own = {section->group, .seconds = (double)ns / 1e9};
    cgroup->set.yielded = cgroups->progress->set->yielded;
    int result = counter_set_add_rows(&cgroup->set, section->is_interval ? cgroup->marked : NULL,
                                      cgroup->latest, &scratch, run, &own);
    if (result >= 0 && own.row_count) {
        struct row *row = own.rows;
        bool is_late = cgroup->from_ns >= since_ns &&
                       cgroup->missed_seconds >
                           fmax(NOTABLE_MISSED_SECONDS, NOTABLE_MISSED_SHARE * own.seconds);
        for (size_t i = 0; is_late && i < run->groups[section->group].event_count; i++)
            row->counts[i] = count_with_gap(row->counts[i], &late);
        if (cgroups->progress->request->system)
            set_busy_time(&run->groups[section->group], row);
        row->cgroup = cgroup->path;
        row->job = cgroup->job;
        row->is_detail = cgroup->is_detail;
        if (store == &cgroups->store && section->row_count >= MOST_CLOSED_ROWS &&
            !find_row(section, row))
            *row = (struct row){SCOPE_CGROUP, OTHERS, .seconds = INFINITY, .counts = row->counts,
                                .is_detail = row->is_detail};
        result = merge_row(store, run, section, row);
    }
    arena_release(&scratch.arena);
    return result;
}

int cgroups_drop_removed(struct run_cgroups *cgroups)
{
    for (struct counted_cgroup **link = &cgroups->first, *cgroup; (cgroup = *link);) {
        if (!cgroup->is_gone) {
            link = &cgroup->next;
            continue;
        }
        for (size_t i = 0; i < cgroups->progress->run->group_count; i++) {
            cgroups->closed[i].seconds = INFINITY;
            TRY(add_row(cgroups, cgroup, &cgroups->store, &cgroups->closed[i], 0, 0));
        }
        *link = cgroup->next;
        close_cgroup(cgroup);
    }
    return 0;
}

int cgroups_add_rows(struct run_cgroups *cgroups, struct cw_result *store, struct section *section,
                     uint64_t since_ns, uint64_t on_ns)
{
    if (!cgroups->closed)
        return 0;
    const struct run *run = cgroups->progress->run;
    const struct section *closed = &cgroups->closed[section->group];
    size_t earlier_rows = section->row_count;
    for (size_t i = 0; !section->is_interval && i < closed->row_count; i++)
        TRY(merge_row(store, run, section, &closed->rows[i]));
    FOR_EACH_CGROUP (cgroup, cgroups)
        TRY(add_row(cgroups, cgroup, store, section, since_ns, on_ns));
    if (section->row_count > earlier_rows || cgroups->progress->request->system)
        return 0;
    const struct group *group = &run->groups[section->group];
    for (size_t i = 0; i < group->event_count; i++)
        if (!group->events[i].shared && !group->events[i].gap.status)
            TRY(section_add_shortfall(store, run, section, i, &none_there));
    return 0;
}
