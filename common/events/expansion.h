/*
 * Chooses a quantity's recipe for this machine and expands the quantities within it, until the
 * formula names only events.
 */
#pragma once

#include "events/encoding.h"

struct expansion {
    const char *formula; /* over the events' names; NULL if there is a gap */
    struct encoding *events;
    size_t event_count;
    const char *note; /* the caveats of all recipes in it, or NULL */
    struct gap gap;
};

/* Zeroed but for the encoder at first. It keeps what it has worked out. */
struct expander {
    struct encoder encoder;
    struct known_expansion *known; /* by the model's quantities */
    unsigned depth, generic_depth; /* recipes under way, and the generic ones among them */
    bool error_placed;             /* the message has the line of the innermost recipe */
};

/* Gives 1 and an expansion, or 0 if the name is no quantity. */
int expand_quantity(struct expander *expander, const char *name, struct expansion *expansion);
/* One event as an expansion. */
int expansion_of_event(struct arena *arena, const struct encoding *encoding,
                       struct expansion *expansion);
