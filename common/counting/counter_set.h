/*
 * A plan opened on a target: a thread, a process tree, some CPUs, shared units, or several of
 * these. Whole runs, regions, event sets, monitors and self-checks all count through this type.
 *
 *     counter_set_add_...() -> counter_set_switch() -> counter_set_read() -> counting/rows.h
 *
 * A reading of a set is `word_count` words: for each part its time, then the words of its span.
 */
#pragma once

#include "counting/part.h"
#include "sources/process_tree.h"
#include "support/clock.h"

enum breakdown {
    BY_NOTHING, /* the tasks and CPUs share one row */
    BY_CPU,
    BY_THREAD, /* holds only if the set has no `cpus` */
};

/* Zero it, fill in the first members, and add the parts. Close it even after a failure. */
struct counter_set {
    const struct layout *layout;
    struct cpu_list cpus; /* tasks count only on these, with a part for each; anywhere if empty */
    enum breakdown breakdown;
    bool has_boxes;    /* each box of a unit gets a row too */
    bool takes_turns;  /* groups will take turns, and totals scale to the whole time */
    bool is_timed;     /* counter_set_task_time() is wanted */
    bool for_regions;  /* it is one thread's, and only markers read it */
    bool leaves_room;  /* see struct target */
    unsigned left_out; /* kinds of batch that others count for the tasks */
    const struct sample_request *sampling; /* for the parts on `cpus`, or NULL */
    const struct cgroup_target *cgroup;    /* on `cpus`, only its tasks count; or NULL */
    bool follows_cpus;                     /* whole CPUs may go and come, see hotplug.h */
    bool is_read_in_handlers;              /* of signals: totals must not allocate */
    const struct gap *yielded;             /* for rows made from now on, see struct stretch */

    struct arena arena;
    struct set_part *parts;
    size_t part_count, word_count;
    struct process_tree *tree;  /* whose accounts it reads, or NULL */
    struct sensor_set *sensors; /* or NULL */
    bool is_on, is_yielding;
    bool *had_turn;             /* for each group */
    struct stopwatch on_time;   /* from before a start to after a stop */
    struct stopwatch sure_time; /* from after a start to before a stop */
    uint64_t *scratch;          /* for adding up the CPUs of a group: one for each kind of reader */
    uint64_t read_ns;           /* when it was last read, if it has top-down counters */
};

/*
 * Each opens paused parts, and fails only if memory runs out. Counters that cannot be opened give
 * counts without a number.
 */

/* The target's `cpu` is ignored. A task that has ended gets no part. */
int counter_set_add_task(struct counter_set *set, struct target target);
/* The calling thread alone, with its accounts. */
int counter_set_add_caller(struct counter_set *set);
/* All that runs on the set's CPUs. */
int counter_set_add_cpus(struct counter_set *set);
int counter_set_add_units(struct counter_set *set);
/* The kernel's accounts of the calling thread, of OWN_PROCESS, or of a process and its heirs. */
int counter_set_add_accounts(struct counter_set *set, struct target target);
/*
 * The accounts of a running process, and all its threads with those that they start; also those of
 * its children, if asked. Must come first. Fails if there is no such process.
 */
int counter_set_add_process(struct counter_set *set, pid_t pid, bool with_children);
/* Units that another process has opened. `receive` gives each batch's leader, or its -errno. */
int counter_set_adopt_units(struct counter_set *set, int (*receive)(int from), int from);

/* Harmless on a zeroed or a closed set. Other parts may be added afterwards. */
void counter_set_close(struct counter_set *set);

bool counter_set_counts_anything(const struct counter_set *set);
/* The first -errno that ended a batch, or 0. */
int counter_set_error(const struct counter_set *set);
/* Gives the counts of some kinds of batch a gap, unless they have one. The gap must last. */
void counter_set_mark(struct counter_set *set, unsigned kinds, const struct gap *gap);

/* Starts or pauses the set's time, with one group or ALL_GROUPS. The first part starts last. */
void counter_set_switch(struct counter_set *set, size_t group, bool on);
/* Switches only some kinds of batch. Any thread may do that for all kinds but the accounting. */
void counter_set_switch_kinds(struct counter_set *set, size_t group, unsigned kinds, bool on);
void counter_set_pass_turn(struct counter_set *set, size_t from, size_t to);
/* Leaves the hardware's counters to others while all else goes on, or has that group take them. */
void counter_set_yield(struct counter_set *set, size_t group, bool yields);

/* Zeroed words stand for the opening. */
void counter_set_read(struct counter_set *set, uint64_t *reading);
void counter_set_read_part(struct counter_set *set, struct set_part *part, uint64_t *reading);
/* Room for a reading, which ends with the set. NULL when memory runs out. */
uint64_t *counter_set_new_reading(struct counter_set *set);
/* Reads one group of a set `for_regions` into that group's words, with all parts added up. */
void counter_set_read_group(struct counter_set *set, size_t group, enum reader reader,
                            uint64_t *words);

/* When counter_set_refresh() is next needed, on the monotonic clock; 0 for never. */
uint64_t counter_set_due_ns(const struct counter_set *set);
/* Reads what would be lost if left for long: top-down counters, threads' accounts, sensors. */
void counter_set_refresh(struct counter_set *set, uint64_t *reading);

/* The CPU time of a timed set's tasks. */
struct task_time {
    bool is_known;
    uint64_t counted_ns; /* on the set's CPUs */
    uint64_t anywhere_ns;
};

struct task_time counter_set_task_time(const struct counter_set *set, const uint64_t *reading);
