/* Splits a group's events on one PMU into batches that each fit on its counters. */
#pragma once

#include "events/fit.h"

/* An event that waits for its place in a batch. A bin is a batch in the making. */
struct candidate {
    size_t event;
    const struct pmu_event *pmu_event;
    struct requirement requirement;
    size_t leader; /* the candidate that must lead it, or NO_INDEX */
    size_t bin;    /* the result: those with the same number share a batch */
};

/* Keeps the events of each metric together where they fit, and else those of each quantity. */
void candidates_pack(const struct catalog *catalog, const struct group *group,
                     struct candidate *candidates, size_t count);
