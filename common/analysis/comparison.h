/* Results lined up by group, region and name. Each later side is compared with the first, A. */
#pragma once

#include "analysis/sides.h"
#include "analysis/statistics.h"

enum verdict {
    VERDICT_ABSENT, /* from both sides, since only a third has it */
    VERDICT_ONLY_IN_A,
    VERDICT_ONLY_IN_B,
    VERDICT_NOT_COUNTED, /* on at least one side */
    VERDICT_SAME,
    VERDICT_WITHIN_NOISE,
    VERDICT_NOISE_UNKNOWN, /* the runs are too few, or other work disturbed the sides unequally */
    VERDICT_CHANGED,
};

struct change {
    const struct series *a, *b; /* either may be NULL */
    const struct series *either;
    const struct side *side;          /* that `b` is of */
    struct value difference, percent; /* of the medians, from A to B; need not exist */
    bool is_main;                     /* it is the runtime, or asked about */
    double risk;                      /* its share of FALSE_ALARM_RISK */
    struct shift shift;
    enum verdict verdict;
    bool is_within_load; /* the noise is unknown, but the sides' loads can explain its size */
};

/* How a rule of --fail-if fared on one value. */
struct ruling {
    const char *rule;
    bool is_broken;
    const char *finding; /* such as "CPI is 2.5" */
    double runs_needed;  /* a side, to show a change of the rule's size; 0 if these runs can */
};

struct rulings {
    struct ruling *items;
    size_t count;
};

struct comparison {
    struct side *sides; /* the caller sets the first three members of each */
    size_t side_count;
    /* Whether the user asks about a value, which is then judged more keenly. May be NULL. */
    bool (*is_asked)(const void *context, const struct series *series);
    const void *context;

    /* For each value, one to each later side. The values of a group and region stand together. */
    struct change *changes;
    size_t change_count;
    struct side_warnings warnings;
    struct notices irregularities;
    struct rulings rulings; /* the caller may add these afterwards */
};

struct ruled_result {
    const struct cw_result *result;
    struct rulings rulings;              /* none without --fail-if */
    const struct comparison *comparison; /* of its variants, as the rules saw it; or NULL */
};

/* Whether it is the result of --versus, with two sides or more and none left out. */
bool result_is_comparison(const struct cw_result *result);

/* Adds a side, or one for each of the result's variants. */
int comparison_add_sides(struct arena *arena, struct comparison *comparison, const char *name,
                         const struct cw_result *result);
int comparison_make(struct arena *arena, struct comparison *comparison);
/* Both steps, for a result that is a comparison. */
int comparison_of_result(struct arena *arena, const struct cw_result *result,
                         struct comparison *comparison);

/* "within noise", "only in A", ... */
const char *verdict_words(const struct change *change);
