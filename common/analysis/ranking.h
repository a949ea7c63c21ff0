/* Orders the placements of a trial by their time, and tells which are slower beyond the noise. */
#pragma once

#include <stdio.h>

#include "analysis/series.h"
#include "analysis/statistics.h"
#include "support/json.h"

/* The chance that a ranking calls any placement slower than one that is as fast. */
#define RANKING_RISK 0.05

enum standing { STANDING_BEST, STANDING_NOISE_UNKNOWN, STANDING_WITHIN_NOISE, STANDING_SLOWER };

struct ranked_placement {
    const struct cw_result *runs;
    struct numbers times;
    struct value seconds;   /* their median */
    struct shift shift;     /* from the best's times to these */
    struct value bandwidth; /* need not exist */
    enum standing standing;
};

/* Of the whole run, or of one group's region. */
struct ranking {
    const char *group, *region;
    const char *bandwidth_name;     /* or NULL */
    struct ranked_placement *items; /* the fastest first; there is at least one */
    size_t count;
};

/* The first is that of the whole run, which decides. */
struct rankings {
    struct ranking *items;
    size_t count;
};

/* Whether it is a result of --try. Each of its runs then has a label and a pin_command. */
bool result_is_trial(const struct cw_result *result);

int rankings_gather(struct arena *arena, const struct cw_result *trial, struct rankings *rankings);
int trial_best_runs(struct arena *arena, const struct cw_result *trial,
                    const struct cw_result **best);

/* "best", "slower", ... */
const char *standing_name(enum standing standing);
/* An amount of time in per cent of the best's; it has no number if that is 0. */
struct value percent_of_best(const struct ranked_placement *placement, double seconds);

/* Opens the list with the members of a result's summary, and closes it. */
int rankings_write_json(struct json_list *list, const struct rankings *rankings);
int rankings_write_csv(FILE *stream, struct arena *arena, const struct cw_result *trial);
