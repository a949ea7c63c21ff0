/*
 * Intercepts the calls by which threading runtimes read and set affinity masks. A runtime that
 * starts after the main thread was narrowed to one CPU would size its pool to one thread, so it is
 * shown the whole list. All other callers get the truth.
 */
#include "placer.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

#define CALLER __builtin_return_address(0)

static bool is_self(pid_t task)
{
    return task == 0 || task == gettid();
}

static void show_whole_list(const void *caller, void *mask, size_t size)
{
    enum runtime runtime = runtime_calling(caller);
    struct placer *placer =
        runtime == RUNTIME_OPENMP || runtime == RUNTIME_POOL ? placer_get() : NULL;
    /* OpenMP would complain aloud of our places if they lay outside the mask. */
    if (!placer ||
        !((runtime == RUNTIME_OPENMP && placer->made_openmp_places) || has_our_mask(placer)))
        return;
    const struct idset *set = &placer->order.set;
    memset(mask, 0, size);
    memcpy(mask, set->words, MIN(size, set->word_count * sizeof *set->words));
}

INTERPOSED int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    int result = libc()->sched_getaffinity(pid, cpusetsize, cpuset);
    if (result == 0 && (is_self(pid) || pid == getpid()))
        show_whole_list(CALLER, cpuset, cpusetsize);
    return result;
}

INTERPOSED int pthread_getaffinity_np(pthread_t th, size_t cpusetsize, cpu_set_t *cpuset)
{
    int result = libc()->pthread_getaffinity_np(th, cpusetsize, cpuset);
    if (result == 0 && pthread_equal(th, pthread_self()))
        show_whole_list(CALLER, cpuset, cpusetsize);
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
    return result;
}

/* LLVM's and Intel's OpenMP make the system calls themselves, each thread for itself. */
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
    struct placer *placer =
        (sets || gets) && mask && is_self((pid_t)task) ? placer_for_openmp(CALLER) : NULL;
    if (!placer)
        return libc()->syscall(sysno, task, size, mask, fourth, fifth, sixth);
    /*
     * Once the runtime has set a mask, it reads masks only to restore them, so it gets the truth.
     */
    static atomic_bool has_begun;
    if (sets)
        has_begun = true;
    if (sets && placer->made_openmp_places && !has_our_mask(placer))
        return 0;
    long result = libc()->syscall(sysno, task, size, mask);
    if (sets && result == 0)
        adopt_openmp_mask(placer);
    if (gets && result > 0 && !has_begun)
        show_whole_list(CALLER, mask, (size_t)result);
    return result;
}
