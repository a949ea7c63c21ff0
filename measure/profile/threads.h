/* The sampled threads that are alive, each with its process's mappings and its row. */
#pragma once

#include "profile/address_space.h"
#include "regions/trail.h"

/*
 * The first threads get a row each. Later ones share a row with those whose lane they take over, so
 * that a program which starts threads all the time needs no more and more memory.
 */
enum { MOST_OWN_ROWS = 128 };

struct thread_row {
    pid_t id;    /* of its first thread */
    size_t lane; /* threads that live at the same time have different lanes */
    int cpu;     /* of its last sample */
};

struct sampled_process {
    struct address_space space;
    size_t thread_count;
    uint64_t losses; /* the records that had been lost when its mappings were last known */
};

struct sampled_thread {
    pid_t id;
    struct sampled_process *process;
    size_t row;
    struct trail_search trail;
};

/* Zeroed is empty. */
struct sampled_threads {
    struct arena arena;
    struct binaries binaries;
    struct sampled_thread *alive; /* by id */
    size_t count;
    uint64_t started; /* all that were ever alive */
    struct thread_row *rows;
    size_t row_count;
    struct lane *lanes;
    size_t lane_count;
};

/* Addresses hold until a thread starts or ends. */

/* NULL if it is not known. */
struct sampled_thread *threads_find(const struct sampled_threads *threads, pid_t id);
/* Adds it if need be. A new process has the mappings of a known parent, or else /proc's. */
struct sampled_thread *threads_get(struct sampled_threads *threads, pid_t process, pid_t id,
                                   pid_t parent);
void threads_end(struct sampled_threads *threads, pid_t id);
void threads_release(struct sampled_threads *threads);
