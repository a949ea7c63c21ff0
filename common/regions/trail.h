/*
 * Which region a thread was in at a given time, so that a profile can tell a region's functions.
 * Samples are read some milliseconds after they are taken. So under a profile each thread keeps its
 * latest starts and stops in a ring in the ledger, which is its trail.
 */
#pragma once

#include "regions/ledger.h"

struct trail;

/* For the marking thread. It gets no trail if nobody wants one, or if the ledger is full. */
struct trail *trail_new(struct ledger *ledger);
/* From now on this is its innermost region, or 0 for none. */
void trail_add(struct trail *trail, uint32_t region);

/* The rest is for the reader, and trusts nothing in the ledger. */

/* Call it before the program starts. */
int trails_request(const struct ledger_map *map);

/* Remembers the search for one thread's trail. Zeroed is new. */
struct trail_search {
    uint32_t newest, found;
};

/* The trail no longer reaches back to that time. */
#define REGION_FORGOTTEN UINT32_MAX

/* The thread's innermost region at a time of the monotonic clock, or 0. */
uint32_t trail_region_at(const struct ledger_map *map, struct trail_search *search, pid_t thread,
                         uint64_t ns);
/* Whether a region from trail_region_at() counts all threads of its process. */
bool trail_region_is_shared(const struct ledger_map *map, uint32_t region);
/* A copy of its name; NULL when memory runs out. */
const char *trail_region_name(struct arena *arena, const struct ledger_map *map, uint32_t region);
