#include "launch/family.h"

#include <stdlib.h>
#include <unistd.h>

#include "launch/audit.h"

void *family_need(void *allocation)
{
    if (!allocation)
        _exit(EXIT_FAILURE);
    return allocation;
}

struct task *family_find(const struct family *family, pid_t id)
{
    struct task *task = family->tasks;
    while (task && task->id != id)
        task = task->next;
    return task;
}

struct task *family_add(struct family *family, pid_t id)
{
    struct task *task = family_find(family, id);
    if (task)
        return task;
    task = family_need(malloc(sizeof *task));
    *task = (struct task){.next = family->tasks, .id = id, .given = WHOLE_LIST};
    return family->tasks = task;
}

void family_join(struct task *task, struct process *process)
{
    if (!process) {
        process = family_need(calloc(1, sizeof *process));
        process->id = task->id;
    }
    process->thread_count++;
    task->process = process;
    task->facts = (struct thread_facts){.process = (unsigned)process->id,
                                        .id = (unsigned)task->id,
                                        .number = process->threads_ever++,
                                        .cpu_ns = AUDIT_UNKNOWN,
                                        .migrations = AUDIT_UNKNOWN};
}

void family_remove(struct family *family, struct task *task)
{
    struct task **link = &family->tasks;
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
