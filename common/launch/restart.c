#include "launch/restart.h"

#ifdef __x86_64__

#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "launch/disposition.h"
#include "launch/watch.h"
#include "support/clock.h"

/* The kernel's own result for "start the call again, unless a handler runs first". */
enum { RESTART_UNLESS_HANDLED = -514 };
/* Older headers lack these two calls. */
enum { CALL_IO_URING_ENTER = 426, CALL_EPOLL_PWAIT2 = 441 };
enum { CODE_SEGMENT_64_BIT = 0x33, RED_ZONE_BYTES = 128, NS_PER_MS = 1000000 };
static const uint64_t NS_PER_S = 1000000000;

/* What is used up while a call waits. */
enum budget { NOTHING, MILLISECONDS, TIMESPEC, BYTES };

struct system_call {
    long number;
    enum budget budget;
    int argument; /* that holds the timeout, or the buffer with its size after it */
};

/* The calls that the kernel does not resume; those on sockets only if these have a timeout. */
static const struct system_call calls[] = {
    {SYS_epoll_wait, MILLISECONDS, 3},
    {SYS_epoll_pwait, MILLISECONDS, 3},
    {CALL_EPOLL_PWAIT2, TIMESPEC, 3},
    {SYS_rt_sigtimedwait, TIMESPEC, 2},
    {SYS_semtimedop, TIMESPEC, 3},
    {SYS_io_getevents, TIMESPEC, 4},
    {SYS_write, BYTES, 1},
    {SYS_sendto, BYTES, 1},
    {.number = SYS_semop},
    {.number = CALL_IO_URING_ENTER},
    {.number = SYS_accept},
    {.number = SYS_accept4},
    {.number = SYS_connect},
    {.number = SYS_read},
    {.number = SYS_readv},
    {.number = SYS_recvfrom},
    {.number = SYS_recvmsg},
    {.number = SYS_recvmmsg},
    {.number = SYS_writev},
    {.number = SYS_sendmsg},
    {.number = SYS_sendmmsg},
};

static unsigned long long *argument(struct user_regs_struct *registers, int index)
{
    unsigned long long *places[] = {&registers->rdi, &registers->rsi, &registers->rdx,
                                    &registers->r10, &registers->r8,  &registers->r9};
    return places[index];
}

static bool read_registers(const struct task *task, struct user_regs_struct *registers)
{
    return ptrace(PTRACE_GETREGS, task->id, NULL, registers) == 0 &&
           registers->cs == CODE_SEGMENT_64_BIT;
}

static const struct system_call *find_call(const struct user_regs_struct *registers)
{
    for (size_t i = 0; i < LENGTH(calls); i++)
        if (calls[i].number == (long)registers->orig_rax)
            return &calls[i];
    return NULL;
}

static bool was_cut_short(const struct system_call *call, struct user_regs_struct *registers)
{
    int64_t result = (int64_t)registers->rax;
    return result == -EINTR || (call->budget == BYTES && result > 0 &&
                                registers->rax < *argument(registers, call->argument + 1));
}

/* Whether the signal would have woken the thread without ptrace too, or comes from its own write.
 */
static bool interrupts_anyway(const struct task *task, int number)
{
    return number == SIGPIPE || number == SIGXFSZ ||
           (number && disposition_of(task->process, number) == DISPOSITION_ACTS);
}

/* 0 if the call has no timeout, or one of so many years that it may as well begin again. */
static uint64_t timeout_ns(const struct task *task, const struct system_call *call,
                           struct user_regs_struct *registers)
{
    uint64_t value = *argument(registers, call->argument);
    if (call->budget == MILLISECONDS)
        return (uint64_t)MAX((int)value, 0) * NS_PER_MS;
    if (call->budget != TIMESPEC || !value)
        return 0;
    uint64_t seconds = (uint64_t)ptrace(PTRACE_PEEKDATA, task->id, value, NULL);
    uint64_t ns = (uint64_t)ptrace(PTRACE_PEEKDATA, task->id, value + sizeof seconds, NULL);
    return seconds > UINT32_MAX ? 0 : seconds * NS_PER_S + ns;
}

static void ask_for_restart(struct task *task, const struct system_call *call,
                            struct user_regs_struct *registers, bool is_again)
{
    struct restart *restart = &task->restart;
    if (!is_again) {
        uint64_t timeout = timeout_ns(task, call, registers);
        restart->deadline_ns = timeout ? watch_asleep_since(task) + timeout : 0;
    }
    restart->phase = RESTART_ORDERED;
    restart->number = registers->orig_rax;
    restart->return_address = registers->rip;
    restart->result = (int64_t)registers->rax;
    registers->rax = (uint64_t)RESTART_UNLESS_HANDLED;
}

void restart_on_signal(struct task *task, int signal_number)
{
    struct restart *restart = &task->restart;
    enum restart_phase phase = restart->phase;
    restart->phase = RESTART_NONE;
    struct user_regs_struct registers;
    if (!read_registers(task, &registers))
        return;
    /* A further signal has come before the call could begin again, so it is decided anew. */
    if (phase == RESTART_ORDERED) {
        registers.orig_rax = restart->number;
        registers.rip = restart->return_address;
        registers.rax = (uint64_t)restart->result;
    }
    const struct system_call *call = find_call(&registers);
    if (!call || !was_cut_short(call, &registers))
        return;
    if (interrupts_anyway(task, signal_number))
        /* The call is over, also for a signal that follows, as SIGCONT does after a stop. */
        registers.orig_rax = (uint64_t)-1;
    else
        ask_for_restart(task, call, &registers, phase != RESTART_NONE);
    ptrace(PTRACE_SETREGS, task->id, NULL, &registers);
}

static void put_in_what_is_left(const struct task *task, const struct system_call *call,
                                struct user_regs_struct *registers)
{
    const struct restart *restart = &task->restart;
    unsigned long long *value = argument(registers, call->argument);
    uint64_t now = clock_now_ns(), left = MAX(restart->deadline_ns, now) - now;
    if (restart->result > 0) {
        *value += (uint64_t)restart->result;
        *argument(registers, call->argument + 1) -= (uint64_t)restart->result;
    } else if (restart->deadline_ns && call->budget == MILLISECONDS) {
        *value = (left + NS_PER_MS - 1) / NS_PER_MS;
    } else if (restart->deadline_ns) {
        /* Other threads may share the program's timespec, so ours goes on the free stack. */
        *value = registers->rsp - RED_ZONE_BYTES - sizeof(struct timespec);
        ptrace(PTRACE_POKEDATA, task->id, *value, left / NS_PER_S);
        ptrace(PTRACE_POKEDATA, task->id, *value + sizeof(time_t), left % NS_PER_S);
    }
}

void restart_on_call(struct task *task)
{
    struct restart *restart = &task->restart;
    struct user_regs_struct registers;
    const struct system_call *call =
        read_registers(task, &registers) ? find_call(&registers) : NULL;
    if (!call || restart->phase == RESTART_INTERRUPTED) {
        restart->phase = RESTART_NONE;
        return;
    }
    if (restart->phase == RESTART_ORDERED) {
        for (int i = 0; i < (int)LENGTH(restart->arguments); i++)
            restart->arguments[i] = *argument(&registers, i);
        put_in_what_is_left(task, call, &registers);
        restart->phase = RESTART_RUNNING;
    } else {
        for (int i = 0; i < (int)LENGTH(restart->arguments); i++)
            *argument(&registers, i) = restart->arguments[i];
        if (restart->result > 0)
            registers.rax = (uint64_t)(restart->result + MAX((int64_t)registers.rax, 0));
        restart->phase = (int64_t)registers.rax == -EINTR ? RESTART_INTERRUPTED : RESTART_NONE;
    }
    ptrace(PTRACE_SETREGS, task->id, NULL, &registers);
}

#else

void restart_on_signal(struct task *task, int signal_number)
{
    (void)task;
    (void)signal_number;
}

void restart_on_call(struct task *task)
{
    (void)task;
}

#endif
