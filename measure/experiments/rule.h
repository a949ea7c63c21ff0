/* --fail-if: NAME[@REGION] followed by <, <=, > or >= and a level (2.5) or a change (+5%, -100). */
#pragma once

#include "analysis/comparison.h"
#include "support/output.h"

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
    bool
        if_changed; /* a rule about a change is not broken by one that the runs put down to noise */
};

int rule_parse(struct arena *arena, const char *text, struct rule *rule);

/*
 * A rule passes only on whole evidence: it is broken by a value that is absent, missing or partial,
 * and by a result whose program did not end well. A level is that of each side but A.
 */
struct rulings rules_on_comparison(struct arena *arena, const struct rules *rules,
                                   const struct comparison *comparison);
/* Makes a comparison that has its sides, with the rules' values in mind, and applies them. */
void compare_by_rules(struct arena *arena, const struct rules *rules,
                      struct comparison *comparison);
struct ruled_result rules_on_result(struct arena *arena, const struct rules *rules,
                                    const struct cw_result *result);
/* Ends the tool if a rule is about a change. */
void rules_expect_levels(const struct rules *rules);

/* Says them on stderr, unless the report has just shown them there. True if any rule is broken. */
bool rulings_say(const struct rulings *rulings, const struct output *output);
