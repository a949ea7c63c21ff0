/*
 * A selection's borrowed events, in one of the site's sets for each component. An event is added
 * there just once, because a GPU's is tied to the context that the program has at that moment.
 */
#pragma once

#include "layer.h"

/* Zeroed is empty. Values are in the order of `events`. */
struct borrowed_sets {
    int count;
    struct borrowed_event {
        int code, component;
        int set;     /* the site's handle */
        pid_t maker; /* the thread that made the set */
    } events[MOST_MEMBERS];
};

/* The caller of these two has made sure that the site is ready. */
int borrowed_sets_add(struct borrowed_sets *sets, int code, int component);
/* The event is gone even if this fails. */
int borrowed_sets_remove(struct borrowed_sets *sets, int code);
void borrowed_sets_clear(struct borrowed_sets *sets);

/* May run in a signal's handler. It gets the handle of our set and the code of the event. */
typedef void borrowed_handler(int handle, int code, void *address, void *context);
/* Leaves the overflow to the site, which knows when its components can be read. */
int borrowed_sets_overflow(const struct borrowed_sets *sets, int handle, int code, int threshold,
                           int flags, borrowed_handler *handler);

/* Leaves all of them stopped if one fails. */
int borrowed_sets_start(const struct borrowed_sets *sets);
int borrowed_sets_stop(const struct borrowed_sets *sets);
int borrowed_sets_reset(const struct borrowed_sets *sets);
int borrowed_sets_read(const struct borrowed_sets *sets, bool resets, long long *values);
int borrowed_sets_write(const struct borrowed_sets *sets, const long long *values);
