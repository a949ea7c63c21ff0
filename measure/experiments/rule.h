/* --fail-if: NAME[@REGION] followed by <, <=, > or >= and a level (2.5) or a change (+5%, -100). */
#pragma once

#include "analysis/comparison.h"

struct rule {
    const char *text;
    const char *subject; /* the name, with its region if it has one */
    bool above, or_equal;
    enum { RULE_LEVEL, RULE_DIFFERENCE, RULE_PERCENT } kind;
    double limit;
};

struct rules {
    struct rule *items;
    size_t count;
};

int rule_parse(struct arena *arena, const char *text, struct rule *rule);

/*
 * Each says on stderr how every rule fares, and whether any is broken. A value that is not there or
 * was not counted breaks its rule. A level is that of side B.
 */
bool rules_broken_by_changes(const struct rules *rules, const struct change *changes, size_t count);
bool rules_broken_by_result(const struct rules *rules, const struct cw_result *result);
