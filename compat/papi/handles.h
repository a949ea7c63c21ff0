/* The table of handles, and the life of the sets that they stand for. */
#pragma once

#include "selection.h"

enum { MOST_SETS = 65536 };

struct papi_event_set {
    bool running;
    bool has_component; /* from its first event on */
    enum component_index component;
    int handle;
    PAPI_overflow_handler_t handler;
    struct event_selection selection;
};

extern struct papi_event_set *_Atomic open_sets[MOST_SETS] __attribute__((visibility("hidden")));

/* Both give NULL for a handle without a set. This is for readings alone, and costs nothing. */
static inline struct papi_event_set *handle_peek(int handle)
{
    return handle >= 0 && handle < MOST_SETS ? open_sets[handle] : NULL;
}

/* Notes the caller as a user of the set, which no other thread's shutdown will then free. */
struct papi_event_set *handle_use(int handle);

void handle_note_running(struct papi_event_set *set, bool is_running);
/* Whether the calling thread has started the set, and nobody has stopped it. */
bool handle_runs_for_caller(int handle);

/* With an empty set. */
int handle_open(int *handle);
/* Frees an empty set. */
void handle_close(struct papi_event_set *set);

/*
 * For PAPI_shutdown(). No handle is valid afterwards. A set that another thread may be in the
 * middle of using is retired: it keeps its memory, its counters and its handle's place until a
 * later call finds that no thread can be.
 */
void handles_forget(void);
/* Stops those that the calling thread has started. A signal's handler may call it. */
void handles_stop_retired(void);
