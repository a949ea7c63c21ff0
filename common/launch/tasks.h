/* The follower's list of the program's living threads, which the kernel calls tasks. */
#pragma once

#include <sys/types.h>

#include "launch/observation.h"
#include "placement/order.h"

struct process {
    struct arena arena;
    pid_t id;
    pid_t id_in_proc; /* differs where /proc is that of an outer PID namespace */
    unsigned thread_count, threads_ever;
    bool is_static; /* so its threads are ours to place */
    struct order_cursor cursor;
    struct node_pages *pages; /* at its largest */
    size_t node_count;
    uint64_t pages_round; /* in which they were last looked at */
};

enum restart_phase {
    RESTART_NONE,
    RESTART_ORDERED,     /* the next system call is the repeated one */
    RESTART_RUNNING,     /* with our arguments */
    RESTART_INTERRUPTED, /* again, so its deadline holds if another restart follows at once */
};

/* A call that restart.h repeats. In every phase but the first, the thread stops at system calls. */
struct restart {
    enum restart_phase phase;
    uint64_t number, return_address; /* of the call */
    int64_t result;                  /* that the program would have got */
    uint64_t arguments[6];           /* the program's */
    uint64_t deadline_ns;            /* 0 without a timeout */
};

struct task {
    struct task *next;
    struct arena arena;
    pid_t id;
    struct process *process; /* NULL until ptrace has reported its creation */
    bool held;               /* kept stopped until then */
    int given;               /* its CPU, or WHOLE_LIST */
    struct thread_facts facts;
    struct stay *stays;
    size_t stay_count;
    struct idset allowed;
    struct stay *wanted; /* the stay in which the latest sample found it runnable, or NULL */
    /* How often it had been given a CPU by the latest sample, and since when it has slept, or 0. */
    uint64_t runs, asleep_since_ns;
    struct restart restart;
};

struct followed_tasks {
    struct task *first;
};

/* The follower is a process of its own, so these simply end it when memory runs out. */

void *follower_allocated(void *allocation);
struct task *tasks_find(const struct followed_tasks *tasks, pid_t id);
/* Finds the task, or adds it without a process. */
struct task *tasks_add(struct followed_tasks *tasks, pid_t id);
/* Makes the task a thread of the process, or the main thread of a new one for NULL. */
void task_join_process(struct task *task, struct process *process);
/* Frees the task, and its process if it was the last. */
void tasks_remove(struct followed_tasks *tasks, struct task *task);
