#include "analysis/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/pace.h"
#include "support/error.h"

bool result_is_trial(const struct cw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        if (!result->runs[i]->pin_command || !result->runs[i]->variant)
            return false;
    return result->run_count;
}

const char *standing_name(enum standing standing)
{
    static const char *const names[] = {"best", "noise unknown", "within noise", "slower"};
    return names[standing];
}

struct value percent_of_best(const struct ranked_placement *placement, double seconds)
{
    struct value percent = {CW_STATUS_MEASURED, .coverage = 1,
                            .number = 100 * seconds / placement->shift.from.value};
    return isfinite(percent.number) ? percent : (struct value){CW_STATUS_UNDEFINED, .number = NAN};
}

/* The time of a job is that of its longest rank. */
static int time_whole_runs(struct arena *arena, struct ranked_placement *placement)
{
    struct result_list repeats;
    TRY(result_split_repeats(arena, placement->runs, &repeats));
    double *times = ARENA_NEW(arena, double, repeats.count);
    if (!times)
        return error_no_memory();
    for (size_t i = 0; i < repeats.count; i++)
        for (size_t j = 0; j < repeats.items[i].run_count; j++)
            times[i] = fmax(times[i], repeats.items[i].runs[j]->seconds);
    placement->times = (struct numbers){times, repeats.count};
    struct median median;
    TRY(median_of_numbers(placement->times, &median));
    placement->seconds = (struct value){CW_STATUS_MEASURED, .number = median.value, .coverage = 1};
    return 0;
}

/* A time that leaves out work is no reason to come first. */
static int faster_first(const void *first, const void *second)
{
    const struct ranked_placement *a = first, *b = second;
    int a_is_partial = a->seconds.status == CW_STATUS_PARTIAL;
    int b_is_partial = b->seconds.status == CW_STATUS_PARTIAL;
    if (a_is_partial != b_is_partial)
        return a_is_partial - b_is_partial;
    if (a->seconds.number != b->seconds.number)
        return ORDER_OF(a->seconds.number, b->seconds.number);
    return ORDER_OF(a->runs, b->runs);
}

static int judge(struct ranking *ranking)
{
    qsort(ranking->items, ranking->count, sizeof *ranking->items, faster_first);
    /* Any of them could have come first, so the risk is shared among all pairs. */
    double pairs = fmax(1, (double)ranking->count * (double)(ranking->count - 1) / 2);
    for (size_t i = 0; i < ranking->count; i++) {
        struct ranked_placement *item = &ranking->items[i];
        TRY(shift_between(ranking->items->times, item->times, RANKING_RISK / pairs, &item->shift));
        item->standing = !i                      ? STANDING_BEST
                         : !item->shift.is_known ? STANDING_NOISE_UNKNOWN
                         : item->shift.low > 0   ? STANDING_SLOWER
                                                 : STANDING_WITHIN_NOISE;
    }
    return 0;
}

/* `section` is a series of the first variant, at that index; NULL is a whole run without any. */
static int rank_section(struct arena *arena, const struct pace *paces, size_t count, size_t index,
                        const struct series *section, struct rankings *rankings)
{
    struct ranking ranking = {0};
    if (section)
        ranking = (struct ranking){section->group, section->region,
                                   .bandwidth_name = pace_bandwidth_name(paces, index)};
    for (const struct pace *pace = paces; pace < paces + count; pace++) {
        struct ranked_placement placement = {.runs = pace->runs};
        const struct series *time =
            section ? pace_find(pace, section, section->line.name, index) : NULL;
        if (ranking.region && !time)
            continue;
        if (ranking.region) {
            placement.times = time->numbers;
            placement.seconds = time->median;
        } else {
            TRY(time_whole_runs(arena, &placement));
        }
        if (section)
            placement.bandwidth =
                *series_median(pace_find(pace, section, ranking.bandwidth_name, index));
        TRY(ARENA_PUSH(arena, ranking.items, ranking.count, placement));
    }
    if (!ranking.count)
        return 0;
    TRY(judge(&ranking));
    return ARENA_PUSH(arena, rankings->items, rankings->count, ranking);
}

int rankings_gather(struct arena *arena, const struct cw_result *trial, struct rankings *rankings)
{
    *rankings = (struct rankings){0};
    struct pace *paces;
    size_t count, whole = NO_INDEX;
    TRY(paces_gather(arena, trial, &paces, &count));
    const struct series_set *set = &paces->set;
    /* Of several groups, the whole run shows one that has a bandwidth. */
    for (size_t i = 0; i < set->count; i++)
        if (!set->series[i].region && pace_starts_section(paces, i) &&
            (whole == NO_INDEX || pace_bandwidth_name(paces, i)))
            whole = i;
    TRY(rank_section(arena, paces, count, whole, whole == NO_INDEX ? NULL : &set->series[whole],
                     rankings));
    for (size_t i = 0; i < set->count; i++)
        if (set->series[i].region && !set->series[i].sampled && pace_starts_section(paces, i))
            TRY(rank_section(arena, paces, count, i, &set->series[i], rankings));
    return 0;
}

int trial_best_runs(struct arena *arena, const struct cw_result *trial,
                    const struct cw_result **best)
{
    struct rankings rankings;
    TRY(rankings_gather(arena, trial, &rankings));
    *best = rankings.count ? rankings.items->items->runs : trial;
    return 0;
}
