/* Two results lined up by group, region and name. */
#pragma once

#include "analysis/series.h"

enum verdict {
    VERDICT_ONLY_IN_A,
    VERDICT_ONLY_IN_B,
    VERDICT_NOT_COUNTED, /* on at least one side */
    VERDICT_SAME,
    VERDICT_WITHIN_NOISE,
    VERDICT_NOISE_UNKNOWN, /* too few runs to tell */
    VERDICT_CHANGED,
};

struct change {
    const struct series *a, *b; /* one may be NULL */
    const struct series *either;
    struct value difference, percent; /* of the medians, from A to B; need not exist */
    enum verdict verdict;
};

/* How a rule of --fail-if fared on one value. */
struct ruling {
    const char *rule;
    bool is_broken;
    const char *finding; /* such as "CPI is 2.5" */
};

struct rulings {
    struct ruling *items;
    size_t count;
};

struct ruled_result {
    const struct cw_result *result;
    struct rulings rulings; /* none without --fail-if */
};

struct comparison {
    const char *names[2];
    const struct cw_result *results[2];
    const char *failures[2]; /* as result_failure() tells them */
    struct change *changes;  /* those of a group and region stand together */
    size_t change_count;
    const char **warnings; /* what else differs: machine, placement, ... */
    size_t warning_count;
    struct rulings rulings; /* the caller may add these afterwards */
};

/* The caller sets `names` and `results`, and zeroes the rest. */
int comparison_make(struct arena *arena, struct comparison *comparison);

/* "within noise", "only in A", ... */
const char *verdict_name(enum verdict verdict);
