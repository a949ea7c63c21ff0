#include "launch/follower.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launch/privilege.h"
#include "launch/tracer.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"

enum { LOG_DESCRIPTOR = 3, MOST_FILE_BYTES = 16 << 20 };

void follower_admit(pid_t ancestor)
{
    prctl(PR_SET_DUMPABLE, 1);
    prctl(PR_SET_PTRACER, ancestor);
}

static void find_children(struct arena *arena, struct followed_tasks *tasks,
                          const struct task *task)
{
    char path[64], *text;
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", task->process->id, task->id);
    if (file_read_text(arena, path, MOST_FILE_BYTES, &text) < 0)
        return;
    for (pid_t id; (id = (pid_t)strtol(text, &text, 10)) > 0;)
        if (!tasks_find(tasks, id))
            task_join_process(tasks_add(tasks, id), NULL);
}

static void find_threads(struct arena *arena, struct followed_tasks *tasks, struct process *process)
{
    char path[64];
    const char **names;
    size_t count;
    snprintf(path, sizeof path, "/proc/%d/task", process->id);
    if (file_list(arena, path, &names, &count) < 0)
        return;
    for (size_t i = 0; i < count; i++) {
        pid_t id = (pid_t)strtol(names[i], NULL, 10);
        if (!tasks_find(tasks, id))
            task_join_process(tasks_add(tasks, id), process);
    }
}

/* Without ptrace no thread is announced, so /proc is polled for new and ended ones. */
static void poll_program(struct watch *watch, pid_t program)
{
    struct followed_tasks *tasks = watch->tasks;
    int end = (int)syscall(SYS_pidfd_open, program, 0);
    for (bool alive = true; alive;) {
        /* The end of the program cuts the pause short. */
        poll(&(struct pollfd){end, POLLIN, 0}, 1, (int)(watch_sample(watch) / 1000000) + 1);
        struct arena arena = {0};
        alive = false;
        for (struct task *task = tasks->first, *next; task; task = next) {
            next = task->next;
            alive |= watch_closely(task) && task->process->id == program;
            if (task->id == task->process->id)
                find_threads(&arena, tasks, task->process);
            find_children(&arena, tasks, task);
            if (tgkill(task->process->id, task->id, 0) < 0) {
                watch_log_task(watch, task);
                tasks_remove(tasks, task);
            }
        }
        arena_release(&arena);
    }
}

/* Leaves the program's session and closes its descriptors, so that no pipe waits for us. */
static void detach(int log)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    if (log >= 0)
        dup2(log, LOG_DESCRIPTOR);
    closefrom(log >= 0 ? LOG_DESCRIPTOR + 1 : LOG_DESCRIPTOR);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    /* If stderr was closed, one of our own descriptors has its number. */
    if (fcntl(STDERR_FILENO, F_GETFD) == FD_CLOEXEC)
        close(STDERR_FILENO);
}

static _Noreturn void follow(pid_t program, const struct order *order, int log, int ready)
{
    bool is_visible = process_id_in_proc(program) != 0;
    bool traced = privilege_drop() == 0 && is_visible && tracer_attach(program);
    if (!traced && log < 0 && !order->quiet)
        dprintf(STDERR_FILENO, "pin: %s, so this static program's threads share the chosen CPUs\n",
                is_visible ? "ptrace is refused" : "/proc does not show it");
    close(ready);
    detach(log);

    struct followed_tasks tasks = {0};
    struct watch watch = {.tasks = &tasks};
    if (log >= 0)
        watch.log = follower_allocated(fdopen(LOG_DESCRIPTOR, "w"));
    task_join_process(tasks_add(&tasks, program), NULL);
    if (traced)
        tracer_run(&(struct tracer){program, order, &tasks, watch.log ? &watch : NULL});
    else if (watch.log)
        poll_program(&watch, program);
    if (watch.log)
        watch_finish(&watch, traced);
    _exit(EXIT_SUCCESS);
}

/* wait() passes over a child whose end sends no SIGCHLD, unless it is given __WALL or __WCLONE. */
static pid_t fork_hidden(void)
{
    return (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
}

pid_t follower_start(pid_t program, const struct order *order, int log, bool is_hidden)
{
    if (log >= 0 && !proc_is_ours())
        return error_set(ENOTSUP, "--audit needs a /proc that shows this PID namespace; mount one, "
                                  "as `unshare --mount-proc` does");
    int ready[2];
    if (pipe2(ready, O_CLOEXEC) < 0)
        return error_from_errno("cannot follow the program");
    pid_t follower = is_hidden ? fork_hidden() : fork();
    if (follower == 0)
        follow(program, order, log, ready[1]);
    if (follower < 0)
        follower = error_from_errno("cannot follow the program");
    close(ready[1]);
    while (read(ready[0], &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    close(ready[0]);
    return follower;
}
