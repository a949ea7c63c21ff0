/*
 * Between libcorewise and libpapi, which needs more of event sets than users get. The library hands
 * these calls over, so it exports nothing for them, and they may change with each build:
 *
 *     cw_counters_list(LAYER_CALLS_KIND, NULL, &calls);
 */
#pragma once

#include "counting/event_set.h"

/* Change it with any type that the calls take, so that a library of another build refuses. */
#define LAYER_CALLS_KIND ((enum cw_name_kind)0x4c430003)

/* What planning tells of one event or quantity. */
struct name_facts {
    const char *line;                /* its name in a table */
    const char *about, *unit, *note; /* each may be NULL */
    const char *formula;             /* NULL unless it is worked out from its events */
    const char **events;
    size_t event_count;
    bool is_shared, needs_no_pmu;
    bool has_gap; /* this machine is known to lack it */
};

struct listed_name {
    const char *name, *about; /* the second may be NULL */
};

struct name_listing {
    struct listed_name *events; /* without quantities and metrics */
    size_t event_count;
    const char **core_pmus, **shared_pmus;
    size_t core_pmu_count, shared_pmu_count;
};

/* Any thread may make them. Results lie in the arena. */
struct layer_calls {
    const char *(*last_error)(void); /* a layer that links support/ in has a message of its own */
    int (*load_machine)(const char *input, unsigned flags, struct cw_machine **machine);
    /* Those of event_set.h. All sets are planned with one catalog, which saves most of the time. */
    int (*machine)(const struct cw_machine **machine);
    int (*open)(const struct event_set_request *request, struct cw_counters **set);
    bool (*read_plain)(struct cw_counters *set, bool is_lap, int64_t numbers[PLAIN_ROOM]);
    bool (*awaits_turns)(const struct cw_counters *set);
    /* Opens nothing. -ENOENT also for a group or a list. */
    int (*describe)(struct arena *arena, const char *name, struct name_facts *facts);
    int (*list)(struct arena *arena, struct name_listing *listing);
};

extern const struct layer_calls layer_calls;
