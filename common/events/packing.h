/* Splits a group's events on one PMU into batches that each fit on its counters. */
#pragma once

#include "events/fit.h"

/* An event that waits for its place in a batch. A bin is a batch in the making. */
struct candidate {
    size_t event;
    const struct pmu_event *pmu_event;
    struct requirement requirement;
    size_t leader;   /* the candidate that must lead it, or NO_INDEX */
    unsigned braces; /* as in its encoding */
    bool is_weak;
    bool stays_apart; /* its batch takes no further events, as it is pinned or in braces */
    size_t bin;       /* the result: those with the same number share a batch */
};

/* Keeps braces together, and where they fit the events of each metric, or else of each quantity. */
void candidates_pack(const struct catalog *catalog, const struct group *group,
                     struct candidate *candidates, size_t count);
