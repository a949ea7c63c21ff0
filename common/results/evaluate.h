/* Counts -> quantities -> metrics, with each value's status carried along. */
#pragma once

#include "results/result.h"

struct value {
    enum cw_status status;
    bool is_count;  /* `count` holds it exactly */
    unsigned units; /* of an event: how many shared units it is summed over */
    uint64_t count;
    double number;      /* NaN unless the status has a number */
    double coverage;    /* from 0 to 1 */
    double error;       /* of an estimate from a sample, as a share of the number; else 0 */
    double margin;      /* of one from a profile: the same as an amount, since it may be 0 */
    const char *note;   /* why there is no number, or a caveat, or NULL */
    const char *remedy; /* or NULL */
    unsigned sensors;   /* of an event or a quantity that is a mean: see struct count */
    unsigned carries;   /* of a sum that is too large for `count`, and so is no count: the same */
};

/* A ratio of estimates has a number only if its margin is within this share of it. */
#define WIDEST_RATIO_ERROR 0.5

/* What formulas know besides the counts. */
struct circumstances {
    double seconds, nominal_hz;
    double time_error; /* of `seconds`, if they rest on samples */
    unsigned sockets, nodes;
    unsigned units;   /* 1 in the scope of one whole shared unit, else 0 */
    bool is_one_rank; /* of several, so a metric that compares ranks does not exist */
    bool units_only;  /* a shared unit's scope, where only what stems from its events exists */
};

/* A group's values in one scope, by the group's indexes. */
struct values {
    struct value *events, *quantities, *metrics;
};

int values_new(struct arena *arena, const struct group *group, struct values *values);

struct circumstances circumstances_of(const struct run *run, double seconds);

/* Fills all of `values` from one count for each event. */
void evaluate_counts(const struct group *group, const struct circumstances *circumstances,
                     const struct count *counts, struct values *values);
/* Fills the metrics from the quantities, which may be sums over unlike CPUs. */
void evaluate_metrics(const struct group *group, const struct circumstances *circumstances,
                      struct values *values);

/* The values of one row. */
void evaluate_row(const struct run *run, const struct section *section, const struct row *row,
                  struct values *values);
/* Before a run: the values that the group's gaps rule out have a status above "undefined". */
int evaluate_prospects(struct arena *arena, const struct group *group, struct values *values);

/* Makes a value no better than one of its inputs, in status and in coverage. */
void value_absorb_quality(struct value *value, const struct value *input);

enum { EXACT_TEXT_SIZE = 32 };
/* The digits of a count, also of one beyond 64 bits. False if the value is no such thing. */
bool value_exact_text(const struct value *value, char text[EXACT_TEXT_SIZE]);

/* Half of the 95% confidence interval as a share of the number; 0 if there is no such share. */
double value_error(const struct value *value);

struct value evaluate_event(const struct event *event, const struct count *count);
/* An event's sum over a section's rows. */
struct count section_total(const struct section *section, size_t event);
uint64_t section_calls(const struct section *section);
/* The values of a section's total. */
int evaluate_total(struct arena *arena, const struct run *run, const struct section *section,
                   struct values *values);
