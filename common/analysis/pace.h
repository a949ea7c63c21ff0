/* The times and bandwidths of one variant's repeats: all that a sweep or a ranking needs of them.
 */
#pragma once

#include "analysis/series.h"

struct pace {
    const struct cw_result *runs;
    struct series_set set; /* with numbers and medians, of the lines that have a role */
    bool has_broken_run;
};

/* One for each variant or step of the result, in their order. */
int paces_gather(struct arena *arena, const struct cw_result *result, struct pace **paces,
                 size_t *count);

/* Whether that series of the set is the first to give its section's time. */
bool pace_starts_section(const struct pace *pace, size_t index);
/* The bandwidth in that series' section, counted rather than declared; NULL if it has none. */
const char *pace_bandwidth_name(const struct pace *pace, size_t index);
/* The series of that name, which may be NULL, in the section of `like`; NULL without a number. */
const struct series *pace_find(const struct pace *pace, const struct series *like, const char *name,
                               size_t guess);
