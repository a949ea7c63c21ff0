#include "launch/tasks.h"

#include <stdlib.h>
#include <unistd.h>

#include "launch/audit.h"
#include "support/process.h"

void *follower_allocated(void *allocation)
{
    if (!allocation)
        _exit(EXIT_FAILURE);
    return allocation;
}

struct task *tasks_find(const struct followed_tasks *tasks, pid_t id)
{
    struct task *task = tasks->first;
    while (task && task->id != id)
        task = task->next;
    return task;
}

struct task *tasks_add(struct followed_tasks *tasks, pid_t id)
{
    struct task *task = tasks_find(tasks, id);
    if (task)
        return task;
    task = follower_allocated(malloc(sizeof *task));
    *task = (struct task){.next = tasks->first, .id = id, .given = WHOLE_LIST};
    return tasks->first = task;
}

void task_join_process(struct task *task, struct process *process)
{
    if (!process) {
        process = follower_allocated(calloc(1, sizeof *process));
        process->id = task->id;
        process->id_in_proc = process_id_in_proc(task->id);
    }
    process->thread_count++;
    task->process = process;
    task->facts = (struct thread_facts){.process = (unsigned)process->id,
                                        .id = (unsigned)task->id,
                                        .number = process->threads_ever++,
                                        .cpu_ns = AUDIT_UNKNOWN,
                                        .migrations = AUDIT_UNKNOWN};
}

void tasks_remove(struct followed_tasks *tasks, struct task *task)
{
    struct task **link = &tasks->first;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    if (task->process && --task->process->thread_count == 0) {
        arena_release(&task->process->arena);
        free(task->process);
    }
    arena_release(&task->arena);
    free(task);
}
