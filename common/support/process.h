/* Other processes and their threads, as /proc shows them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "support/arena.h"

struct task_list {
    pid_t *ids;
    size_t count;
};

/* From /proc/PID/stat. The counts include the children that it has waited for. */
struct process_stat {
    pid_t parent;
    char name[16];
    uint64_t start_ticks; /* since the boot; with its id, that names it for good */
    uint64_t minor_faults, major_faults, system_ns;
    uint64_t children_cpu_ns;
    bool has_reaped, has_ended;
};

/* False without /proc, and if it is another PID namespace's, whose numbers mean other processes. */
bool proc_is_ours(void);
/* The number that /proc has for a process, also if it is an outer namespace's; 0 if unknown. */
pid_t process_id_in_proc(pid_t pid);

/* The id that the kernel gave to the latest new task; 0 if it does not tell. */
pid_t process_newest_id(void);

/* False if there is no such process. */
bool process_read_stat(pid_t pid, struct process_stat *stat);

/* Each appends to a list, in ascending order. */
int process_list_all(struct arena *arena, struct task_list *processes);
int process_list_threads(struct arena *arena, pid_t pid, struct task_list *threads);
/* 0 if it is not known. */
size_t process_own_thread_count(void);

int task_list_add(struct arena *arena, struct task_list *list, pid_t id);
bool task_list_has(const struct task_list *list, pid_t id);
