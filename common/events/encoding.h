/*
 * An event as this machine counts it: a code on each PMU that has it (several, for a hybrid CPU or
 * the boxes of a unit), or else the reason that it cannot be counted.
 */
#pragma once

#include "events/catalog_contents.h"
#include "events/generic.h"
#include "events/sensor.h"
#include "events/terms.h"

/* An event on one PMU. */
struct pmu_event {
    struct pmu *pmu;                     /* NULL for what the kernel counts by itself */
    const struct pmu_class *class;       /* or NULL */
    const struct generic_event *generic; /* or NULL */
    uint32_t type;
    struct code code;
    uint64_t counters; /* the mask of those that its table allows, or 0 */
    struct gap gap;    /* set for a kind of core that lacks the event */
};

enum modes { MODE_USER = 1 << 0, MODE_KERNEL = 1 << 1, MODE_HYPERVISOR = 1 << 2 };

struct encoding {
    struct event event; /* has its gap set if it is on no PMU */
    struct pmu_event *pmu_events;
    size_t pmu_event_count;
    unsigned modes;    /* 0 for the plan's default */
    bool never_occurs; /* it is on no PMU here, and rightly adds 0 to a sum */
    bool needs_kernel; /* it occurs in kernel mode, so the default is both modes */
    bool is_wall_time; /* perf's duration_time, which has a gap since no counter gives it */
    unsigned flags;    /* of its counters */
    unsigned braces;   /* in a list, events of the same number but 0 are to share a batch */
    bool is_weak;      /* they need to only if they surely fit */
    struct sensor_list sensors; /* of an event of SENSOR_TYPE */
    bool is_listed;             /* the user named it in a list, and not through a quantity */
};

/* Names are looked up in a catalog, and the encodings go into an arena. */
struct encoder {
    struct catalog *catalog;
    struct arena *arena;
};

bool pmu_event_is_shared(const struct pmu_event *pmu_event);
/* The same code on the same PMU. */
bool pmu_events_alike(const struct pmu_event *a, const struct pmu_event *b);

/* Each fills an encoding that is on no PMU yet. What this machine lacks becomes a gap. */
int encode_generic(const struct encoder *encoder, const struct generic_event *generic,
                   struct encoding *encoding);
int encode_defined(const struct encoder *encoder, const struct cpu_event *event,
                   struct encoding *encoding);
/* A tracepoint or breakpoint. */
int encode_in_kernel(const struct encoder *encoder, uint32_t type, struct code code,
                     struct encoding *encoding);
/* On each of the PMUs, which must know the terms. */
int encode_terms(const struct encoder *encoder, const struct pmu_list *pmus, const char *terms,
                 struct encoding *encoding);
/* Lists the PMUs that a user's name or wildcard means. */
int pmus_named(const struct encoder *encoder, const char *pattern, struct pmu_list *pmus);
/* If there are none: a typing error if a PMU has a similar name, and otherwise a gap. */
int encode_missing_pmu(const struct encoder *encoder, const char *pattern,
                       struct encoding *encoding);
/* On those PMUs, or as missing. */
int encode_on_named_pmu(const struct encoder *encoder, const char *pattern, const char *terms,
                        struct encoding *encoding);
/* A name in some PMU's events folder. Gives 1 if there is one, else 0. */
int encode_sysfs_name(const struct encoder *encoder, const char *name, struct encoding *encoding);

/* Takes the event off its PMUs. */
void encoding_withdraw(struct encoding *encoding, struct gap gap);
/* Withdraws one of Intel's top-down codes where the kernel would take it for an ordinary event. */
void encoding_check_top_down(const struct encoder *encoder, struct encoding *encoding);

/* On a hybrid CPU, adds an entry with a gap for each kind of core that lacks the event. */
int encoding_mark_other_kinds(const struct encoder *encoder, struct encoding *encoding);
