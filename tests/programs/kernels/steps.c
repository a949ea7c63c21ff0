/*
 * Lists every kernel as JSON lines, with the work that it claims for a step. For those that run
 * here it adds how many instructions one more step really takes, found by single-stepping.
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/kernel.h"

enum { MOST_STEPS = 3, WIDEST_VECTOR = 256 };

static _Alignas(WIDEST_VECTOR) char arrays[2][MOST_STEPS * KERNEL_VECTORS * WIDEST_VECTOR];

static long instructions_of(const struct kernel *kernel, size_t steps)
{
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
            _exit(EXIT_FAILURE);
        /* An old glibc's raise() makes one more system call, which would look like the trap. */
        kill(getpid(), SIGSTOP);
        kernel->loop(arrays[0], arrays[1], steps);
        __builtin_trap();
    }
    int status = 0;
    long count = 0;
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status)) {
        fputs("ptrace is not allowed\n", stderr);
        exit(77);
    }
    /* The trap is an illegal instruction on x86 and a breakpoint on Arm. */
    siginfo_t cause;
    do {
        ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
        waitpid(child, &status, 0);
        count++;
    } while (ptrace(PTRACE_GETSIGINFO, child, NULL, &cause) == 0 && cause.si_signo == SIGTRAP &&
             (cause.si_code != TRAP_BRKPT || count < 2));
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return count;
}

int main(void)
{
    size_t count;
    const struct kernel *kernels = kernel_list(&count);
    for (const struct kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        const struct kernel_step *step = &kernel->step;
        long stepped = kernel->runs_here ? instructions_of(kernel, MOST_STEPS) -
                                               instructions_of(kernel, MOST_STEPS - 1)
                                         : 0;
        printf("{\"name\": \"%s\", \"offset\": %ld, \"runs\": %d, \"vector_bytes\": %u, "
               "\"instructions\": %u, \"branches\": %u, \"flops\": %u, \"loads\": %u, "
               "\"stores\": %u, \"stepped\": %ld}\n",
               kernel->name, (long)((intptr_t)kernel->loop - (intptr_t)kernel_list),
               kernel->runs_here, kernel->vector_bytes, step->instructions, step->branches,
               step->flops, step->loads, step->stores, stepped);
    }
    return EXIT_SUCCESS;
}
