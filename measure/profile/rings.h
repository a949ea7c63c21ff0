/* The ring buffers that the kernel writes records to, one for each CPU, read in order of time. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

#include "support/arena.h"

struct ring {
    int cpu;
    int owner; /* the descriptor of an event on that CPU, or -1 */
    struct perf_event_mmap_page *page;
    uint64_t tail;
};

/* The caller lists the rings and zeroes the rest. */
struct rings {
    struct ring *items;
    size_t count;
    size_t size;    /* of each one's data */
    bool were_full; /* records may have been lost that the kernel has not yet owned up to */
    struct waiting_record *waiting;
    size_t room;
};

/* Maps all with the largest size in that range that the limit on locked memory allows. */
int rings_map(struct rings *rings, size_t most, size_t least);
void rings_release(struct rings *rings);

/* The record is in one piece, and lasts for the call. */
typedef void record_reader(void *context, const struct perf_event_header *record, int cpu);
/* Reads all that cannot be overtaken by an earlier record of another CPU any more. */
void rings_drain(struct rings *rings, record_reader *read, void *context);
