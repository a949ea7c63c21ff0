/* The high-level calls keep each pass through a region, and report them all at exit. */
#pragma once

#include <pthread.h>

#include "selection.h"
#include "support/arena.h"

enum { SAMPLE_CYCLES, SAMPLE_NS, SAMPLE_EVENTS };

struct region_sample {
    struct region_sample *next;
    bool lost; /* the events' values are no good */
    long long values[];
};

struct region_pass {
    const char *name;
    int parent; /* the innermost pass that was open at its beginning, or -1 */
    bool ended;
    struct region_sample *begin, *end; /* `begin` leads the list of PAPI_hl_read()'s samples */
    struct region_sample *last;        /* of that list */
};

struct journal {
    struct journal *next;
    pthread_mutex_t lock; /* against the report, which any thread may write */
    struct arena arena;
    struct event_selection selection;
    struct region_pass *passes;
    size_t pass_count;
    int innermost;
};

/* What PAPI_EVENTS chose, the same for all threads. */
struct chosen_events {
    int codes[MOST_MEMBERS];
    /* A library may have withdrawn its software-defined events by the time of the report. */
    char names[MOST_MEMBERS][PAPI_MAX_STR_LEN];
    const char *components[MOST_MEMBERS];
    bool instant[MOST_MEMBERS];
    int count;
    struct counting_options options;
};

/* Renames an earlier run's folder, whose files would be overwritten or taken for more ranks. */
void report_set_aside_earlier(void);
/* Writes the file, or says on stderr why not and prints the report there. */
void report_write(const struct chosen_events *choice, struct journal *journals);
