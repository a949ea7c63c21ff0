/* The records that the follower logs for an audit. The same build reads them, as they are. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum observation_kind {
    OBSERVED_THREAD,
    OBSERVED_ALLOWED, /* this and OBSERVED_STAY belong to the last thread before them */
    OBSERVED_STAY,
    OBSERVED_PAGES,
    OBSERVED_END,
};

struct thread_facts {
    unsigned process, id, number;
    char name[16];
    int64_t cpu_ns, migrations;
    int signal; /* that ended it, or 0; also 0 for the program, whose parent knows */
};

/* A thread's time on one CPU. */
struct stay {
    unsigned cpu;
    int64_t ns;
    uint64_t crowded_samples; /* in which another thread wanted that CPU too */
};

struct node_pages {
    unsigned os_index;
    int64_t pages, bytes;
};

struct observation {
    enum observation_kind kind;
    union {
        struct thread_facts thread;
        struct {
            unsigned first, last;
        } allowed;
        struct stay stay;
        struct node_pages pages;
        struct {
            uint64_t samples;
            bool traced;
        } end;
    };
};
