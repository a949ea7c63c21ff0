/*
 * Where values come from. A source opens one batch on a target and reads it as raw words. It knows
 * nothing of scaling, statuses or rows: those are the engine's, in counting/.
 *
 * A source may give gauges as well as growing counts (see struct counter). The batches of one that
 * watches a device rather than a task have a unit, which names the device's scope.
 */
#pragma once

#include <sys/types.h>

#include "events/plan.h"
#include "sources/descriptors.h"

enum { CALLING_THREAD = 0, ALL_TASKS = -1, OWN_PROCESS = -2, ANY_CPU = -1 };

/* Has counters write samples as they count. They need a ring buffer, and so a target's `cpu`. */
struct sample_request {
    enum batch_kind kind; /* the batches of other kinds only count */
    uint64_t period;      /* the events between two samples, or 0 to let the kernel vary it */
    uint64_t per_second;  /* of a task, which the kernel then aims at */
    uint64_t registers;   /* a bit for each to add to a sample, along with the top of the stack */
    uint32_t stack_bytes;
    bool follows_tasks; /* also record forks, execs, exits and mappings of code */
};

struct cgroup_target {
    int folder;        /* a descriptor of it, or the -errno for which there is none */
    const char *scope; /* of its row */
};

/* Whose work counts. A shared batch counts its unit, whatever the target. */
struct target {
    pid_t task;        /* a thread's id, CALLING_THREAD, ALL_TASKS, or for accounting OWN_PROCESS */
    int cpu;           /* only while on this CPU, or ANY_CPU */
    bool inherit;      /* the threads and processes that it starts later count too */
    bool threads_only; /* with `inherit`: not the processes, where the kernel can tell them apart */
    bool starts_at_exec;
    bool leaves_room; /* the program did not ask for these descriptors, and may need them itself */
    struct process_tree *tree;             /* for accounting: these processes, in place of `task` */
    const struct sample_request *sampling; /* or NULL */
    const uint64_t *periods;    /* for each event, how often it overflows or 0; or NULL for none */
    struct sensor_set *sensors; /* that keeps the open sensors, for batches of those */
    const struct cgroup_target *cgroup; /* of ALL_TASKS, only those in it; or NULL */
};

/* The words of a batch's reading. All but the first grow, so readings subtract word by word. */
enum {
    READING_SPOILT,  /* 0 unless it failed */
    READING_WANTED,  /* the nanoseconds for which the batch should have counted */
    READING_RUNNING, /* those for which it did */
    READING_VALUES,  /* one for each counter */
};

typedef const volatile struct perf_event_mmap_page *user_page;

/* What a source keeps of an open batch. */
struct source_handle {
    const struct batch *batch;
    struct event_descriptor *descriptors; /* one for each counter, or NULL */
    user_page *pages; /* for the counted thread to read without a system call, or NULL */
    pid_t mapper;     /* the process that has those pages, as a fork does not copy them */
    bool is_sampling;
    struct open_sensor *sensor;
};

/* The calls that return int give 0 or -errno. Only `open` leaves a message. */
struct source {
    /* Opens the handle's batch, paused. On failure nothing stays open. */
    int (*open)(struct arena *arena, struct source_handle *handle, const struct target *target);
    /* Fills a reading, all but READING_SPOILT. */
    int (*read)(const struct source_handle *handle, const struct target *target, uint64_t *reading);
    /* NULL if the source always counts; the engine then leaves out the pauses by subtraction. */
    int (*switch_to)(const struct source_handle *handle, bool on);
    /* May be NULL. */
    void (*close)(struct source_handle *handle);
};
