/*
 * The placer, the library that pin preloads; docs/architecture.md has a diagram. It defines the
 * libc calls that create threads and processes, and forwards each to libc's own. A mask that it did
 * not give is the program's own, and is left alone.
 */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>
#include <wordexp.h>

#include "placement/order.h"
#include "placement/runtime.h"

#define INTERPOSED __attribute__((visibility("default")))

// clang-format off
#define EACH_LIBC_CALL(X)                                                                          \
    X(pthread_create) X(pthread_join) X(thrd_create) X(thrd_join) X(clone)                         \
    X(sched_getaffinity) X(pthread_getaffinity_np) X(pthread_setaffinity_np) X(syscall)            \
    X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen)            \
    X(wordexp) X(sched_setaffinity) X(__sched_cpucount)
// clang-format on

struct libc_calls {
#define DECLARE(name) __typeof__(name) *(name);
    EACH_LIBC_CALL(DECLARE)
#undef DECLARE
    /* NULL before glibc 2.34. */
    pid_t (*bare_fork)(void);
    int (*execveat)(int, const char *, char *const *, char *const *, int);
};

/* libc's own definitions of the calls that we intercept. */
const struct libc_calls *libc(void);

struct placer {
    struct order order;
    bool made_openmp_places;     /* OMP_PLACES is pin's, not the program's */
    atomic_bool has_llvm_openmp; /* which has read the environment */
    atomic_bool is_managed;      /* so threads are left on the whole list */
    const char *follower;
    pthread_mutex_t lock; /* for the cursor */
    struct order_cursor cursor;
};

/* NULL in a process that is not being placed. */
struct placer *placer_get(void);

/* The CPU that the calling thread got from us or from OpenMP on our behalf, or WHOLE_LIST. */
extern _Thread_local int given_cpu __attribute__((tls_model("initial-exec")));
/* Whether an OpenMP runtime created the calling thread. */
extern _Thread_local bool in_openmp_team __attribute__((tls_model("initial-exec")));

/* Set in the threads that we saw start, which spares them two system calls for each question. */
extern _Thread_local bool is_later_thread __attribute__((tls_model("initial-exec")));

static inline bool is_main_thread(void)
{
    return !is_later_thread && gettid() == getpid();
}

bool has_our_mask(const struct placer *placer);
/* The value of the variable that binds OpenMP threads, or NULL. */
const char *openmp_places(void);
/* Takes the mask that OpenMP has given to the calling thread as ours. */
void adopt_openmp_mask(struct placer *placer);

/* Moves the main thread to the first CPU, if it is the caller and has the whole list. */
void narrow_main_thread(const struct order *order);

/* Call in a new program, and in the child of a fork, to give the process its first mask. */
void process_begin(struct placer *placer);
void process_begin_forked(void);
/* Tell the process's children where a mask of one CPU came from. */
void process_note_pinning(void);
void process_note_own_mask(void);

/*
 * Gives the caller the whole list for a child or a new program to inherit. narrow_again() takes the
 * result, which is NULL if there is nothing to undo, and keeps errno.
 */
const struct placer *widen(void);
void narrow_again(const struct placer *placer);

/* Notes the variables with which this process was started. */
void variables_keep(struct arena *arena, const char *own_path);
/* Removes a variable from the process's own environment, without libc's lock. */
void variables_remove(const char *name);
/* Replaces OMP_PLACES in the process's own environment with an equal GOMP_CPU_AFFINITY. */
void variables_respell_places(void);

/* What a new program's environment needs. */
enum repair {
    REPAIR_NOTHING,
    REPAIR_RESTORE, /* our variables, put back */
    REPAIR_UNLOAD,  /* an LD_PRELOAD without our libraries */
};

/* The bytes needed for a repaired copy of the environment; 0 if it serves as it is. */
size_t variables_room(char *const *environment, enum repair repair);
/* Builds that copy in `room`. Neither function allocates, so both may follow vfork(). */
char **variables_repair(char *const *environment, enum repair repair, void *room);

/*
 * Call around a raw clone. The new task may not be able to run our code, so the caller takes on the
 * task's mask for a moment and the task inherits it. False if the mask was left alone.
 */
bool clone_begin(unsigned long flags, uintptr_t stack);
/* For a clone_begin() that gave true. Keeps errno. */
void clone_end(unsigned long flags);

/* By the name of the library that holds the code. */
enum runtime runtime_at(const void *code);
/* The same for a caller, by its return address; a tail call from user code does not count. */
enum runtime runtime_calling(const void *return_address);
/* Whether a call came from a library or an interpreter, and not from the program's own code. */
bool library_is_calling(const void *return_address);
/* The path of the library that holds the code, or "". */
const char *library_at(const void *code);

/* These ask about the executable and the libraries that it was linked with. */
bool program_uses_openmp(void);
bool program_uses_mpi(void);
/* The name of its managed runtime, or NULL. */
const char *program_managed_runtime(void);

bool in_parallel_region(void);
