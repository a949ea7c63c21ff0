/* How fast kernels run on several CPUs at once. */
#pragma once

#include <stdint.h>

#include "kernels/kernel.h"
#include "support/idset.h"

struct speed_test {
    const struct kernel *kernel;
    const size_t *bytes; /* each CPU's working set; NULL for arithmetic */
    uint64_t lap_ns;

    double steps_per_second; /* of all CPUs together, in the best lap */
    double cpu_share;        /* the most of the CPUs' time that we had in any pass, from 0 to 1 */
};

/* Fills in each test's findings, with a pinned thread and local memory for each CPU. */
int throughput_measure(const struct cpu_list *cpus, struct speed_test *tests, size_t count);

/* False if other work took so much of the CPUs that the rate may be too low. */
bool speed_test_was_undisturbed(const struct speed_test *test);
