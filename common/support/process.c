#include "support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

bool proc_is_ours(void)
{
    char link[16] = "";
    return readlink("/proc/self", link, sizeof link - 1) > 0 && strtol(link, NULL, 10) == getpid();
}

pid_t process_id_in_proc(pid_t pid)
{
    if (proc_is_ours())
        return pid;
    int handle = (int)syscall(SYS_pidfd_open, pid, 0);
    if (handle < 0)
        return 0;
    struct arena arena = {0};
    char path[48], *text;
    snprintf(path, sizeof path, "/proc/self/fdinfo/%d", handle);
    pid_t id = file_read_text(&arena, path, 4096, &text) == 0
                   ? (pid_t)text_number_after(text, "\nPid:")
                   : 0;
    arena_release(&arena);
    close(handle);
    return id > 0 ? id : 0;
}

pid_t process_newest_id(void)
{
    char load[96];
    const char *last = file_read_value("/proc/loadavg", load, sizeof load) ? strrchr(load, ' ') : 0;
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

bool process_read_stat(pid_t pid, struct process_stat *stat)
{
    /* The fields by their numbers in proc(5). Each count is followed by that of the children. */
    enum {
        PARENT = 4,
        MINOR = 10,
        MAJOR = 12,
        SYSTEM = 15,
        CHILD_USER,
        CHILD_SYSTEM,
        FIELD_COUNT,
        START = 22
    };
    char path[32], text[512];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    if (!file_read_start(path, text, sizeof text) || !strchr(text, ')'))
        return false;
    uint64_t field[FIELD_COUNT], tick_ns = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    for (int i = PARENT; i < FIELD_COUNT; i++)
        field[i] = text_stat_field(text, i);
    *stat = (struct process_stat){
        .parent = (pid_t)field[PARENT],
        .minor_faults = field[MINOR] + field[MINOR + 1],
        .major_faults = field[MAJOR] + field[MAJOR + 1],
        .system_ns = (field[SYSTEM] + field[CHILD_SYSTEM]) * tick_ns,
        .children_cpu_ns = (field[CHILD_USER] + field[CHILD_SYSTEM]) * tick_ns,
        .start_ticks = text_stat_field(text, START),
        .has_reaped = field[MINOR + 1] > 0,
    };
    stat->has_ended = text_stat_name(text, stat->name, sizeof stat->name) == 'Z';
    return true;
}

static int list_ids(struct arena *arena, const char *folder, struct task_list *list)
{
    const char **names;
    size_t count;
    uint64_t id;
    TRY(file_list(arena, folder, &names, &count));
    for (size_t i = 0; i < count; i++)
        if (text_to_u64(names[i], &id))
            TRY(task_list_add(arena, list, (pid_t)id));
    return 0;
}

int process_list_all(struct arena *arena, struct task_list *processes)
{
    return list_ids(arena, "/proc", processes);
}

int process_list_threads(struct arena *arena, pid_t pid, struct task_list *threads)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/task", (int)pid);
    return list_ids(arena, folder, threads);
}

size_t process_own_thread_count(void)
{
    /* A folder has two links, and one for each folder in it. */
    struct stat status;
    return stat("/proc/self/task", &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

int task_list_add(struct arena *arena, struct task_list *list, pid_t id)
{
    return ARENA_PUSH(arena, list->ids, list->count, id);
}

bool task_list_has(const struct task_list *list, pid_t id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->ids[i] == id)
            return true;
    return false;
}
