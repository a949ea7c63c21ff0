/*
 * The placer, the library that pin preloads; docs/architecture.md has a diagram. It defines the
 * libc calls that create threads and processes, and forwards each to libc's own. A mask that it did
 * not give is the program's own, and is left alone.
 */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "placement/order.h"

#define INTERPOSED __attribute__((visibility("default")))

// clang-format off
#define EACH_LIBC_CALL(X)                                                                          \
    X(pthread_create) X(pthread_join) X(thrd_create) X(thrd_join) X(clone)                         \
    X(sched_getaffinity) X(pthread_getaffinity_np) X(pthread_setaffinity_np) X(syscall)            \
    X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen)
// clang-format on

struct libc_calls {
#define DECLARE(name) __typeof__(name) *(name);
    EACH_LIBC_CALL(DECLARE)
#undef DECLARE
};

/* libc's own definitions of the calls that we intercept. */
const struct libc_calls *libc(void);

struct placer {
    struct order order;
    bool made_openmp_places; /* OMP_PLACES is pin's, not the program's */
    const char *follower;
    pthread_mutex_t lock; /* for the turn */
    struct turn turn;
};

/* NULL in a process that is not being placed. */
struct placer *placer_get(void);

/* The CPU that the calling thread got from us or from OpenMP on our behalf, or WHOLE_LIST. */
extern _Thread_local int given_cpu __attribute__((tls_model("initial-exec")));
/* Whether an OpenMP runtime created the calling thread. */
extern _Thread_local bool in_openmp_team __attribute__((tls_model("initial-exec")));

bool has_our_mask(const struct placer *placer);
/* Takes the mask that OpenMP has given to the calling thread as ours. */
void adopt_openmp_mask(struct placer *placer);

/* Notes the variables with which this process was started. */
void variables_keep(struct arena *arena, const char *own_path);
/* The bytes needed for a copy of the environment with those put back; 0 if it has them. */
size_t variables_room(char *const *environment);
/* Builds that copy in `room`. Neither function allocates, so both may follow vfork(). */
char **variables_restore(char *const *environment, void *room);

/*
 * Call around a raw clone. The new task may not be able to run our code, so the caller takes on the
 * task's mask for a moment and the task inherits it. False if the mask was left alone.
 */
bool clone_begin(unsigned long flags, uintptr_t stack);
/* For a clone_begin() that gave true. Keeps errno. */
void clone_end(unsigned long flags);

enum runtime {
    RUNTIME_UNKNOWN,
    RUNTIME_OPENMP, /* binds its threads itself, by their numbers */
    RUNTIME_POOL,   /* sizes its pool of workers by the affinity mask */
    RUNTIME_HELPER, /* its threads mostly sleep */
};

/* By the name of the library that holds the code. */
enum runtime runtime_at(const void *code);
/* The same for a caller, by its return address; a tail call from user code does not count. */
enum runtime runtime_calling(const void *return_address);
/* The path of that library, or "". */
const char *library_at(const void *code);
