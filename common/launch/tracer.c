#include "launch/tracer.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/disposition.h"
#include "launch/image.h"
#include "launch/restart.h"

enum { PATH_SIZE = 32 };
/* What PTRACE_O_TRACESYSGOOD reports in place of a signal, for a stop at a system call. */
enum { AT_SYSTEM_CALL = SIGTRAP | 0x80 };

bool tracer_attach(pid_t program)
{
    long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD;
    return ptrace(PTRACE_SEIZE, program, NULL, options) == 0;
}

static void resume(const struct task *task, long signal_number)
{
    ptrace(task->restart.phase == RESTART_NONE ? PTRACE_CONT : PTRACE_SYSCALL, task->id, NULL,
           signal_number);
}

static pid_t task_in_event(const struct task *task)
{
    unsigned long id = 0;
    ptrace(PTRACE_GETEVENTMSG, task->id, NULL, &id);
    return (pid_t)id;
}

static const char *image_path(const struct task *task, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "/proc/%d/exe", task->process->id_in_proc);
    return path;
}

/* A static OpenMP runtime binds its main thread itself. It is known by the name of its variable. */
static bool contains_openmp(const struct task *task)
{
    static const char mark[] = "OMP_PLACES";
    char path[PATH_SIZE];
    return image_mentions(image_path(task, path), mark, sizeof mark);
}

/* Whether a task's mask comes from the placement, and not from the program itself. */
static bool has_our_mask(const struct order *order, struct task *task, int position)
{
    int first = (int)order->list.cpus[0];
    if (task->given == WHOLE_LIST && position == first && contains_openmp(task))
        task->given = first;
    return position == WHOLE_LIST || position == task->given;
}

static void place(const struct order *order, struct task *creator, struct task *child)
{
    struct order_cursor *cursor = &creator->process->cursor;
    bool is_thread = child->process == creator->process;
    bool skipped = is_thread && order_skips_next(order, cursor);
    if (!has_our_mask(order, creator, order_position(order, creator->id)))
        return;
    if (is_thread && !skipped)
        child->given = order_take(order, cursor, (uintptr_t)child->id);
    order_move(order, child->id, child->given);
    if (is_thread && creator->id == creator->process->id && creator->given == WHOLE_LIST)
        order_move(order, creator->id, creator->given = (int)order->list.cpus[0]);
}

static void begin_process(const struct order *order, struct process *process, bool is_static)
{
    process->is_static = is_static;
    process->node_count = 0;
    process->threads_ever = 1;
    if (!is_static)
        return;
    uintptr_t *holders = ARENA_NEW(&process->arena, uintptr_t, order->list.count);
    process->cursor = (struct order_cursor){.holders = follower_allocated(holders)};
}

static void on_birth(const struct tracer *tracer, struct task *creator)
{
    pid_t id = task_in_event(creator);
    /* One that was killed at birth may be gone already. */
    if (!id || kill(id, 0) < 0)
        return;
    struct task *child = tasks_add(tracer->tasks, id);
    bool is_thread = tgkill(creator->process->id, id, 0) == 0;
    task_join_process(child, is_thread ? creator->process : NULL);
    if (!is_thread)
        begin_process(tracer->order, child->process, creator->process->is_static);
    if (creator->process->is_static)
        place(tracer->order, creator, child);
    if (child->held)
        resume(child, 0);
}

static void on_end(const struct tracer *tracer, struct task *task)
{
    if (tracer->watch)
        watch_log_task(tracer->watch, task);
    tasks_remove(tracer->tasks, task);
}

/* A thread that execs takes over the main thread's id. False if it needs no more tracing. */
static bool on_exec(const struct tracer *tracer, struct task *task)
{
    const struct order *order = tracer->order;
    struct task *former = tasks_find(tracer->tasks, task_in_event(task));
    if (former && task->process->is_static && order_position(order, task->id) == former->given)
        order_move(order, task->id, WHOLE_LIST);
    if (former && former != task)
        on_end(tracer, former);
    task->given = WHOLE_LIST;
    task->restart.phase = RESTART_NONE;
    char path[PATH_SIZE];
    begin_process(order, task->process,
                  order &&
                      image_needs_follower(image_kind(image_path(task, path)), order->per_thread) &&
                      order_position(order, task->id) == WHOLE_LIST);
    return tracer->watch || task->process->is_static;
}

/*
 * While the first process of a PID namespace is traced, the kernel does not let it die even of its
 * own fault, and it would repeat the faulting instruction for ever.
 */
static bool would_fault_forever(const struct task *task, int number)
{
    siginfo_t info;
    return (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE) &&
           ptrace(PTRACE_GETSIGINFO, task->id, NULL, &info) == 0 && info.si_code > 0 &&
           disposition_of(task->process, number) == DISPOSITION_SHIELDED;
}

static void on_signal(const struct tracer *tracer, struct task *task, int signal_number)
{
    if (signal_number == AT_SYSTEM_CALL) {
        restart_on_call(task);
        resume(task, 0);
    } else if (would_fault_forever(task, signal_number)) {
        pid_t id = task->id;
        on_end(tracer, task);
        ptrace(PTRACE_DETACH, id, NULL, NULL);
    } else {
        restart_on_signal(task, signal_number);
        resume(task, signal_number);
    }
}

static void on_stop(const struct tracer *tracer, struct task *task, int status)
{
    int event = status >> 16, signal_number = WSTOPSIG(status);
    if (!task->process && event == PTRACE_EVENT_STOP) {
        task->held = true;
        return;
    }
    if (!task->process) {
        resume(task, event ? 0 : signal_number);
        return;
    }
    switch (event) {
    case 0:
        on_signal(tracer, task, signal_number);
        return;
    case PTRACE_EVENT_CLONE:
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
        on_birth(tracer, task);
        break;
    case PTRACE_EVENT_EXEC:
        if (on_exec(tracer, task))
            break;
        ptrace(PTRACE_DETACH, task->id, NULL, NULL);
        tasks_remove(tracer->tasks, task);
        return;
    case PTRACE_EVENT_EXIT:
        if (tracer->watch && task->id == task->process->id)
            watch_pages(task);
        break;
    case PTRACE_EVENT_STOP:
        /* With SIGTRAP it is new, or its process got SIGCONT, which stops every traced thread. */
        restart_on_signal(task, signal_number == SIGTRAP ? 0 : signal_number);
        if (signal_number == SIGTRAP)
            break;
        /* Job control has stopped it, and it stays so. */
        ptrace(PTRACE_LISTEN, task->id, NULL, NULL);
        return;
    default:
        break;
    }
    resume(task, 0);
}

static bool tells_of_end(const siginfo_t *news)
{
    return news->si_code != CLD_TRAPPED && news->si_code != CLD_STOPPED;
}

/* A task that has ended is read before it is reaped, while its figures are still in /proc. */
static void serve(const struct tracer *tracer, const siginfo_t *news)
{
    struct task *task = tasks_add(tracer->tasks, news->si_pid);
    if (tells_of_end(news)) {
        if (news->si_code != CLD_EXITED && news->si_pid != tracer->program)
            task->facts.signal = news->si_status;
        on_end(tracer, task);
        waitpid(news->si_pid, NULL, __WALL);
        return;
    }
    siginfo_t stop = {0};
    if (waitid(P_PID, (id_t)task->id, &stop, WSTOPPED | WNOHANG | __WALL) == 0 && stop.si_pid)
        on_stop(tracer, task, stop.si_status << 8);
}

/* What outlives the program loses its tracer, so a write() that we continued must return first. */
static void cut_writes_short(const struct tracer *tracer)
{
    for (struct task *task = tracer->tasks->first; task;) {
        if (!restart_is_midway(&task->restart)) {
            task = task->next;
            continue;
        }
        if (task->restart.phase == RESTART_RUNNING)
            ptrace(PTRACE_INTERRUPT, task->id, NULL, NULL);
        siginfo_t news = {0};
        if (waitid(P_PID, (id_t)task->id, &news, WEXITED | WSTOPPED | WNOWAIT | __WALL) < 0)
            return;
        serve(tracer, &news);
        task = tracer->tasks->first;
    }
}

void tracer_run(const struct tracer *tracer)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    for (;;) {
        uint64_t pause_ns = tracer->watch ? watch_sample(tracer->watch) : 0;
        struct timespec pause = {(time_t)(pause_ns / 1000000000), (long)(pause_ns % 1000000000)};
        siginfo_t news = {0};
        if (waitid(P_ALL, 0, &news, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) < 0)
            return;
        if (!news.si_pid) {
            sigtimedwait(&child_signal, NULL, tracer->watch ? &pause : NULL);
            continue;
        }
        if (news.si_pid == tracer->program && tells_of_end(&news))
            cut_writes_short(tracer);
        serve(tracer, &news);
        if (news.si_pid == tracer->program && !tasks_find(tracer->tasks, tracer->program))
            return;
    }
}
