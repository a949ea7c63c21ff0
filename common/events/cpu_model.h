/* What the CPU files say of one CPU, once they are read. docs/cpu-files.md has the format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one instance of a shared unit serves, from coarse to fine. */
enum reach {
    REACH_NONE,
    REACH_MACHINE,
    REACH_SOCKET,
    REACH_DIE,
    REACH_NODE,
    REACH_CACHE,
    REACH_CORE,
};

/* In a mask of counters, the general ones come first. */
enum { FIRST_FIXED_COUNTER = 48 };
#define GENERAL_COUNTERS ((UINT64_C(1) << FIRST_FIXED_COUNTER) - 1)

/* Restricts the events that match it to some counters. */
struct limit {
    const char *events, *umasks; /* lists with ranges; NULL for any */
    const char *generic, *leader;
    uint64_t counters; /* a mask; 0 if the event needs none */
    bool pair;
};

struct term_format {
    const char *term, *bits;
};

/* A line of PMUS, which describes all PMUs whose names match its pattern. */
struct pmu_class {
    const char *label, *pattern, *likwid, *driver;
    unsigned counters, counters_no_smt; /* 0 for no limit */
    enum reach reach;                   /* none for a core PMU */
    bool generic;
    struct term_format *formats;
    size_t format_count;
    struct limit *limits;
    size_t limit_count;
};

/* A line of EVENTS. */
struct cpu_event {
    const char *name, *label, *terms; /* no terms if withdrawn */
    const char *aliases, *unit, *about, *note, *source;
    double scale; /* or 0 */
    bool zero_elsewhere;
    const char *path;
    unsigned line;
};

/* One way to compute a quantity. */
struct recipe {
    const char *formula; /* NULL for "none" */
    const char *note, *because, *remedy;
    enum { ALWAYS, WITH_SMT, WITHOUT_SMT } when;
    bool generic, builtin;
    const char *path;
    unsigned line;
};

struct quantity {
    const char *name, *about;
    uint32_t hash;          /* of the name */
    struct recipe *recipes; /* in the order to try them */
    size_t recipe_count;
};

struct cpu_model {
    const char *checked;
    struct pmu_class *classes;
    size_t class_count;
    struct cpu_event *events;
    size_t event_count;
    struct quantity *quantities;
    size_t quantity_count;
};

/* Each gives NULL if there is none. An event may have further lines for other PMUs. */
struct pmu_class *cpu_model_class(const struct cpu_model *model, const char *label);
const struct cpu_event *cpu_model_event(const struct cpu_model *model, const char *name);
struct quantity *cpu_model_quantity(const struct cpu_model *model, const char *name);
