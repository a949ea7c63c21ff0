/*
 * Intercepts the calls that read and set affinity masks.
 *
 * Code reads its mask for one of two reasons. A runtime sizes its pool by it, and in a thread that
 * we have pinned it would find one CPU, so it is shown the whole list. A program checks where its
 * threads are, and needs the truth. sizes_a_pool() tells the two apart by who is asking.
 */
#include "placer.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "placement/once.h"

#define CALLER __builtin_return_address(0)

/* Where the calling thread was last told its true mask, if that was a guess. */
static _Thread_local const void *narrow_answer __attribute__((tls_model("initial-exec")));

/*
 * Code that visits each CPU saves its mask first and restores it afterwards, as GROMACS does. If
 * what it saved was the whole list that we showed it, restoring has to bring back its one CPU.
 */
enum excursion { EXCURSION_NONE, EXCURSION_SAVED, EXCURSION_AWAY };
static _Thread_local enum excursion excursion __attribute__((tls_model("initial-exec")));

static bool is_self(pid_t task)
{
    return task == 0 || task == gettid();
}

static bool sizes_a_pool(const struct placer *placer, const void *caller, enum runtime runtime)
{
    /* Under --per-process their threads would all share the CPU of the process. */
    if (runtime == RUNTIME_OPENMP || runtime == RUNTIME_POOL)
        return !placer->order.per_process;
    if (in_parallel_region())
        return false;
    return library_is_calling(caller) ||
           (is_main_thread() && !program_uses_openmp() && !program_uses_mpi());
}

/*
 * Who is asking, and the placer if the answer may need adjusting. This comes before the kernel is
 * asked, because setting the placer up may change the mask. A malloc that asks while it starts, and
 * the placer's own questions, must not set it up.
 */
struct question {
    const void *caller;
    enum runtime runtime;
    const struct placer *placer;
};

static struct question question_from(const void *caller)
{
    enum runtime runtime = runtime_calling(caller);
    bool matters = runtime == RUNTIME_OPENMP || runtime == RUNTIME_POOL ||
                   (runtime == RUNTIME_UNKNOWN && given_cpu != WHOLE_LIST);
    return (struct question){caller, runtime, matters ? placer_get() : NULL};
}

/* Replaces the kernel's answer with the whole list where the caller needs that. */
static void adjust_answer(struct question question, void *mask, size_t size)
{
    const struct placer *placer = question.placer;
    narrow_answer = NULL;
    if (!placer)
        return;
    /* OpenMP would complain aloud of our places if they lay outside the mask. */
    if (question.runtime != RUNTIME_OPENMP || !placer->made_openmp_places) {
        if (!sizes_a_pool(placer, question.caller, question.runtime)) {
            if (question.runtime == RUNTIME_UNKNOWN && !in_parallel_region())
                narrow_answer = mask;
            return;
        }
        if (!has_our_mask(placer))
            return;
    }
    if (question.runtime == RUNTIME_UNKNOWN)
        excursion = EXCURSION_SAVED;
    const struct idset *set = &placer->order.set;
    memset(mask, 0, size);
    memcpy(mask, set->words, MIN(size, set->word_count * sizeof *set->words));
}

/* Unknown code that names a thread by its id wants to know about that thread: it gets the truth. */
INTERPOSED int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    struct question question = question_from(CALLER);
    int result = libc()->sched_getaffinity(pid, cpusetsize, cpuset);
    if (result == 0 &&
        (pid == 0 || pid == getpid() || (question.runtime != RUNTIME_UNKNOWN && is_self(pid))))
        adjust_answer(question, cpuset, cpusetsize);
    return result;
}

INTERPOSED int pthread_getaffinity_np(pthread_t th, size_t cpusetsize, cpu_set_t *cpuset)
{
    struct question question = question_from(CALLER);
    int result = libc()->pthread_getaffinity_np(th, cpusetsize, cpuset);
    if (result == 0 && pthread_equal(th, pthread_self()))
        adjust_answer(question, cpuset, cpusetsize);
    return result;
}

/* CPU_COUNT() calls this. Code that got the truth and then counts it may be sizing a pool. */
INTERPOSED int __sched_cpucount(size_t setsize, const cpu_set_t *setp)
{
    int count = libc()->__sched_cpucount(setsize, setp);
    if (count == 1 && setp == narrow_answer && has_our_mask(placer_get()))
        once_say(NOTE_COUNTED, placer_get()->order.quiet, "a pinned thread counted only 1 CPU",
                 "; if that sizes a pool, use --set-only");
    return count;
}

/* Call when the program has set the mask of the calling thread. */
static void follow_excursion(void)
{
    if (excursion == EXCURSION_NONE)
        return;
    const struct order *order = &placer_get()->order;
    bool is_back = order_position(order, 0) == WHOLE_LIST;
    if (is_back && excursion == EXCURSION_AWAY)
        order_move(order, 0, given_cpu);
    excursion = is_back ? EXCURSION_NONE : EXCURSION_AWAY;
}

INTERPOSED int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    int result = libc()->sched_setaffinity(pid, cpusetsize, cpuset);
    if (result == 0 && is_self(pid))
        follow_excursion();
    return result;
}

static struct placer *placer_for_openmp(const void *caller)
{
    return runtime_calling(caller) == RUNTIME_OPENMP ? placer_get() : NULL;
}

/*
 * GCC's OpenMP binds the main thread as soon as it is loaded. We ignore that and narrow the main
 * thread when it creates a thread, so that its child processes and pools see the whole list.
 */
INTERPOSED int pthread_setaffinity_np(pthread_t th, size_t cpusetsize, const cpu_set_t *cpuset)
{
    struct placer *placer = pthread_equal(th, pthread_self()) ? placer_for_openmp(CALLER) : NULL;
    if (placer && placer->made_openmp_places)
        return 0;
    int result = libc()->pthread_setaffinity_np(th, cpusetsize, cpuset);
    if (placer)
        adopt_openmp_mask(placer);
    else if (result == 0 && pthread_equal(th, pthread_self()))
        follow_excursion();
    return result;
}

/* LLVM's and Intel's OpenMP make the system calls themselves, each thread for itself. */
static long serve_llvm_openmp(struct placer *placer, const void *caller, long sysno, long size,
                              void *mask)
{
    bool sets = sysno == SYS_sched_setaffinity;
    placer->has_llvm_openmp = true;
    /* Once it has set a mask, it reads masks only to restore them, so it gets the truth. */
    static _Atomic pid_t begun_in;
    if (sets)
        begun_in = getpid();
    if (sets && placer->made_openmp_places && !has_our_mask(placer))
        return 0;
    long result = libc()->syscall(sysno, 0, size, mask);
    if (sets && result == 0)
        adopt_openmp_mask(placer);
    if (!sets && result > 0 && begun_in != getpid())
        adjust_answer(question_from(caller), mask, (size_t)result);
    return result;
}

/* Whether the call makes a process that goes on from here with a copy of our memory. */
static bool is_fork(long sysno, long first, long second)
{
#ifdef SYS_fork
    if (sysno == SYS_fork)
        return true;
#endif
#ifdef SYS_clone3
    /* Its flags are the first member of a struct. */
    if (sysno == SYS_clone3 && first)
        return !(*(const uint64_t *)first & CLONE_VM); // NOLINT(performance-no-int-to-ptr)
#endif
    return sysno == SYS_clone && !(first & CLONE_VM) && !second;
}

INTERPOSED long syscall(long sysno, ...)
{
    va_list rest;
    va_start(rest, sysno);
    long task = va_arg(rest, long), size = va_arg(rest, long);
    void *mask = va_arg(rest, void *);
    long fourth = va_arg(rest, long), fifth = va_arg(rest, long), sixth = va_arg(rest, long);
    va_end(rest);

#ifdef __x86_64__
    /*
     * Only on x86-64 can a program make a thread with syscall(), as its return goes by the stack.
     */
    if (sysno == SYS_clone && task & CLONE_THREAD && clone_begin(CLONE_THREAD, (uintptr_t)size)) {
        long result = libc()->syscall(sysno, task, size, mask, fourth, fifth);
        clone_end(CLONE_THREAD);
        return result;
    }
#endif
    bool sets = sysno == SYS_sched_setaffinity, gets = sysno == SYS_sched_getaffinity;
    bool is_own_mask = (sets || gets) && mask && is_self((pid_t)task);
    struct placer *placer = is_own_mask ? placer_for_openmp(CALLER) : NULL;
    if (placer)
        return serve_llvm_openmp(placer, CALLER, sysno, size, mask);

    const struct placer *widened = sysno == SYS_execve || sysno == SYS_execveat ? widen() : NULL;
    long result = libc()->syscall(sysno, task, size, mask, fourth, fifth, sixth);
    narrow_again(widened);
    if (result == 0 && is_fork(sysno, task, size))
        process_begin_forked();
    /* A program's own code that goes round libc's function wants the kernel's answer. */
    if (gets && is_own_mask && result > 0 && !task && library_is_calling(CALLER))
        adjust_answer(question_from(CALLER), mask, (size_t)result);
    return result;
}
