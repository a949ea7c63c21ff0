/* One check: a kernel whose work is known, counted under a real group. */
#pragma once

#include "events/plan.h"
#include "kernels/kernel.h"
#include "results/evaluate.h"

/* The part of the kernel's work that the quantity should equal. */
enum expectation {
    EXPECT_PAGES,
    EXPECT_INSTRUCTIONS,
    EXPECT_BRANCHES,
    EXPECT_FLOPS,
    EXPECT_LOADS,
    EXPECT_STORES,
    EXPECT_BYTES_LOADED,
    EXPECT_BYTES_STORED,
    EXPECT_BYTES,
};

struct check {
    const char *group, *quantity;
    enum expectation expectation;
    const struct kernel *kernel; /* NULL for touching fresh pages */
    size_t bytes;                /* the working set */
    double tolerance;            /* relative */
    const char *obstacle;        /* why it cannot be run on this machine, or NULL */

    /* What check_run() finds. */
    const struct plan *plan; /* the caller's to free */
    const char *formula;     /* of the quantity, or NULL */
    struct value *events;    /* of the plan's group, or NULL if nothing was run */
    struct value counted;
    uint64_t expected; /* 0 if nothing was run */
};

/* Every check that suits this CPU, in the order of the report. */
struct check *checks_list(const struct cw_machine *machine, unsigned cpu, size_t *count);

/* The calling thread must be pinned to `cpu`. What cannot be counted is a finding, not a failure.
 */
int check_run(struct arena *arena, struct catalog *catalog, unsigned cpu, struct check *check);

/* Relative; NaN without a count, which neither passes nor fails. */
double check_error(const struct check *check);
bool check_passed(const struct check *check);
bool check_failed(const struct check *check);
/* "passed", "failed", or the status of a count that is missing. */
const char *check_verdict(const struct check *check);
const char *check_kernel_name(const struct check *check);
