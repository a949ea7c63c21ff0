/*
 * Descriptors of perf events in a process that is not ours. The program may need all that its limit
 * allows, and may close ours and get their numbers again for its own files.
 *
 * So ours move to high numbers, where they take at most half of its limit, and are recognised by
 * the kernel's id of their event before each use. That check is a system call. It is left out if
 * the last use is too recent for the program to have opened its way up to that number.
 */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

#include "support/clock.h"
#include "support/macros.h"

struct event_descriptor {
    int number;            /* -1 if there is none */
    uint64_t id;           /* 0 in a tool, whose descriptors are all its own */
    uint64_t used_ticks;   /* when it was last known to be ours */
    uint64_t secure_ticks; /* for how long that knowledge holds */
};

/*
 * Takes over a new descriptor. If our share is used up it stays where it is; or, if it
 * `leaves_room`, it is closed and the result is -EMFILE.
 */
int descriptor_keep(struct event_descriptor *descriptor, int number, bool leaves_room);
bool descriptor_check(const struct event_descriptor *descriptor);
/* Closes it if it is still ours. Closing twice is harmless. */
void descriptor_release(struct event_descriptor *descriptor);

static inline bool descriptor_is_ours(struct event_descriptor *descriptor, uint64_t now_ticks)
{
    if (now_ticks - LOAD(descriptor->used_ticks) > descriptor->secure_ticks &&
        !descriptor_check(descriptor))
        return false;
    STORE(descriptor->used_ticks, now_ticks);
    return true;
}

/* For plain numbers. Leaves them at -1. */
void descriptors_close(int *numbers, size_t count);

/*
 * For tools: raises the soft limit on descriptors to the hard one, and lifts the precautions above.
 * Gives the limit as it was.
 */
const struct rlimit *descriptor_limit_raise(void);
