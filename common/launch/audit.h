/* Where a program's threads ran and its pages lay. Plain data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/idset.h"

/* A figure that the kernel did not tell. */
enum { AUDIT_UNKNOWN = -1 };

struct audit_thread {
    unsigned process, id;
    unsigned number; /* in its process, by order of creation; the main thread is 0 */
    const char *name;
    struct idset allowed; /* at its end */
    struct idset seen;    /* where samples found it after it had run */
    int64_t cpu_ns, migrations;
};

struct audit_node {
    unsigned number; /* of its M domain */
    bool local;      /* to a CPU that the program ran on */
    /* The program's own memory, not mapped files, with each process at its largest. */
    int64_t pages, bytes;
};

struct audit_warning {
    /* shared-cpu, idle-cpu, helper-thread, outside-list, remote-memory, sampled, crashed or failed
     */
    const char *kind;
    const char *text;
};

struct audit {
    struct cpu_list cpus; /* those chosen; empty if nothing was pinned */
    struct audit_thread *threads;
    size_t thread_count;
    struct audit_node *nodes;
    size_t node_count;
    struct audit_warning *warnings;
    size_t warning_count;
};
