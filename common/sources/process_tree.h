/*
 * The kernel's accounts of a process and its descendants, kept up to date by looking at /proc.
 *
 * Most accounts are kept for a whole process, and pass to its parent when it is waited for, so any
 * look finds them complete. The waiting time is kept only for each thread and is gone when that
 * ends; so are the switches, until wait4 reports them. Those are added up from look to look, and
 * `unseen_ns` says how much CPU time they miss.
 *
 * A process whose parent ends would take its accounts to init. So whoever starts the root adopts
 * those orphans, and reaps them here.
 */
#pragma once

#include "sources/accounts.h"
#include "support/process.h"

struct process_tree {
    pid_t root;
    struct task_list processes; /* each after its parent; empty without a usable /proc */
    struct accounts accounts;
    struct accounts before_exec; /* of a root that we started, which `accounts` leave out */
    uint64_t unknown;            /* the ACCOUNT_BIT()s that cannot be had */
    uint64_t by_thread;          /* those that miss `unseen_ns` */
    uint64_t unseen_ns;
    bool has_children;
    bool has_survivors;  /* the root has ended, and some of its descendants have not */
    uint64_t task_count; /* that it has started, at most */
    bool has_vanished;   /* it ended after the last look, and somebody else has its last accounts */
    uint64_t due_ns;     /* when to look again, on the monotonic clock; 0 for never */

    /* The rest is private. */
    struct arena arena;          /* of the last look */
    struct seen_thread *threads; /* by id */
    size_t thread_count;
    struct accounts of_threads, of_ended;
    uint64_t wanted, seen_ns, opened_ns, opened_after_boot_ns;
    pid_t newest_id; /* that the kernel had given out at the last look; 0 before the first */
    int root_io;     /* held open by tools, as only root may open that of a process that ended */
    bool adopts, is_our_child, awaits_exec, has_ended, ids_went_round;
};

/*
 * A tree that `awaits_exec` is of our own child. It has no accounts until process_tree_begin(), and
 * takes each new child of ours for an orphan of its own.
 */
void process_tree_open(struct process_tree *tree, pid_t root, bool awaits_exec);
void process_tree_close(struct process_tree *tree);

/* Bytes and switches cost a file each to read, and are left out unless they are asked for. */
void process_tree_want(struct process_tree *tree, uint64_t accounts);

/* The root is about to be let go. The time that it has waited so far is not the program's. */
void process_tree_hold(struct process_tree *tree);
/* The root has called exec, having used this much before. */
void process_tree_begin(struct process_tree *tree, const struct rusage *before_exec);
int process_tree_find_descendants(struct process_tree *tree, struct arena *scratch);
void process_tree_look(struct process_tree *tree);
/* Looks only if a child of ours has ended. */
void process_tree_reap(struct process_tree *tree);
/* The root has ended, and is not yet reaped. */
void process_tree_end(struct process_tree *tree, const struct rusage *usage);
