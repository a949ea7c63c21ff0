/*
 * A group as resolved for one machine: events, quantities as formulas over the events, and metrics
 * as formulas over the quantities. A result stores it whole, so it needs no CPU or group file.
 *
 * Quantities are additive (instructions, bytes, seconds of CPU time) and mean the same on every
 * CPU. That is what lets one metric be totalled over kinds of core and over unlike hosts.
 */
#pragma once

#include <stdbool.h>

#include <corewise/base.h>

#include "events/formula.h"

/* Why there is no number, or why it is partial. Zeroed if nothing is known to be in the way. */
struct gap {
    enum cw_status status;
    const char *reason; /* a clause such as "this machine has no PMU" */
    const char *remedy; /* a sentence, or NULL */
};

struct event {
    const char *name;  /* unique in its group */
    const char *alias; /* the counter that a LIKWID group or event string names for it, or NULL */
    const char *unit;  /* of count x scale, or NULL */
    double scale;      /* formulas and views see count x scale */
    bool shared;       /* counted by a unit that several CPUs share */
    const char *note;  /* a caveat that holds when there is a number, or NULL */
    struct gap gap;    /* explains those of its counts that have no number */
    bool is_helper;    /* it only serves metrics, so tables leave it out */
    bool is_gauge;     /* it is a level, such as a temperature, and no count that grows */
};

/* Names that every formula may use. */
enum variable {
    VARIABLE_TIME,          /* time: seconds */
    VARIABLE_NOMINAL_HZ,    /* nominal_hz */
    VARIABLE_INVERSE_CLOCK, /* inverseClock */
    VARIABLE_SOCKETS,       /* num_sockets */
    VARIABLE_NODES,         /* num_numadomains */
    VARIABLE_UNITS, /* num_units: the shared units that the formula's event is summed over */
    VARIABLE_TRUE,  /* true */
    VARIABLE_FALSE, /* false */
    VARIABLE_COUNT,
};

enum { DEEPEST_SHARE = 8 };

/* A metric's place in a tree of shares, such as top-down analysis has. Zeroed if it has none. */
struct tree_place {
    const char *path;    /* words and slashes: "backend/memory" is a part of "backend" */
    const char *meaning; /* a clause that says what it means if this is the bottleneck, or NULL */
    double threshold;    /* up to this value it is no bottleneck */
};

/* A quantity or a metric. */
struct derived {
    const char *name;       /* a metric's ends with its unit: "DP [MFLOP/s]" */
    struct formula formula; /* without text if `gap` rules the value out on this machine */
    size_t *inputs; /* per name of the formula: a variable, or VARIABLE_COUNT + an input's index */
    const char *note;
    struct gap gap;
    struct tree_place share;
    bool is_largest; /* of a quantity: a job's total is the largest of its ranks', and no sum */
    bool is_memory_bandwidth; /* of a metric whose formula may not tell, as over raw events */
};

/* A group file marks a metric as the memory bandwidth by giving it LIKWID's name for that. */
#define MEMORY_BANDWIDTH_NAME "Memory bandwidth [MBytes/s]"
#define EVENT_LIST_NAME "Custom"

struct group {
    const char *name;    /* only for showing; a list of events is called EVENT_LIST_NAME */
    const char *summary; /* or NULL */
    bool is_event_list;  /* the user typed its events; no group file describes it */
    struct event *events;
    size_t event_count;
    struct derived *quantities;
    size_t quantity_count;
    struct derived *metrics;
    size_t metric_count;
};

/* The usual spelling of the variable of that name in any letter case, or NULL. */
const char *variable_spelling(const char *name);

#define RUNTIME_NAME "Runtime [s]"

/* Whether a metric is the elapsed time and nothing else, whatever it is called. */
bool metric_is_runtime(const struct derived *metric);

/* The event that a quantity is, with no arithmetic; else NO_INDEX. */
static inline size_t quantity_lone_event(const struct derived *quantity)
{
    const struct formula *formula = &quantity->formula;
    return formula->step_count == 1 && formula->name_count == 1 &&
                   *quantity->inputs >= VARIABLE_COUNT
               ? *quantity->inputs - VARIABLE_COUNT
               : NO_INDEX;
}

/* Each gives an index, or NO_INDEX. */
size_t group_find_event(const struct group *group, const char *name);
size_t group_find_quantity(const struct group *group, const char *name);
size_t group_find_metric(const struct group *group, const char *name);

/*
 * Each adds a deep copy and returns its index. A scale of 0 stands for 1. Of a `struct derived`
 * the inputs are not read, and of its formula only the text, whose names must exist by now.
 */
int group_add_event(struct arena *arena, struct group *group, const struct event *event);
int group_add_quantity(struct arena *arena, struct group *group, const struct derived *quantity);
int group_add_metric(struct arena *arena, struct group *group, const struct derived *metric);
/* Gives the metric that is the elapsed time, which it adds unless the group has one. */
int group_add_runtime(struct arena *arena, struct group *group);

int group_copy(struct arena *arena, struct group *copy, const struct group *group);

/* How many parts a path lies below its root; an error if it is no path. */
int share_depth(const char *path);

/* Makes the gap's texts the arena's own. */
int gap_keep(struct arena *arena, struct gap *gap);

/* Adds a clause to a note, which may be NULL, unless it is there already. */
int note_join(struct arena *arena, const char **note, const char *clause);
