/* Samples a program's threads and pages in /proc, and logs what it saw of each at its end. */
#pragma once

#include <stdio.h>

#include "launch/tasks.h"

struct watch {
    FILE *log;
    struct followed_tasks *tasks;
    uint64_t samples, threads_due_ns, pages_due_ns;
};

/* Takes the samples that are due, and returns the time until the next. */
uint64_t watch_sample(struct watch *watch);
/* A sample of one task, with its mask and migrations too. False once it has ended. */
bool watch_closely(struct task *task);
/* Looks at the memory of the process. False if the task has none any more. */
bool watch_pages(const struct task *task);
/*
 * For a thread that was woken just now: a time by which it had gone to sleep. That is the present,
 * unless the samples know better.
 */
uint64_t watch_asleep_since(const struct task *task);
/* Takes a last look at a task and logs it, with its process if it is the last. */
void watch_log_task(struct watch *watch, struct task *task);
/* Logs all that still lives, and the end. */
void watch_finish(struct watch *watch, bool traced);
