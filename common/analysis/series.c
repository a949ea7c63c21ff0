#include "analysis/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/failure.h"
#include "analysis/merge.h"
#include "analysis/name_index.h"
#include "support/error.h"
#include "support/status.h"

bool series_same_section(const struct series *a, const struct series *b)
{
    return strcmp(a->group, b->group) == 0 &&
           (a->region && b->region ? strcmp(a->region, b->region) == 0 : a->region == b->region);
}

const struct series *series_find(const struct series_set *set, const struct series *like,
                                 size_t guess)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct series *series = &set->series[(guess + i) % set->count];
        if (strcmp(series->line.name, like->line.name) == 0 && series_same_section(series, like))
            return series;
    }
    return NULL;
}

const struct series *series_set_runtime(const struct series_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (!set->series[i].region && set->series[i].line.role == ROLE_RUNTIME)
            return &set->series[i];
    return NULL;
}

const char *series_subject(struct arena *arena, const struct series *series)
{
    return series->region ? arena_printf(arena, "%s@%s", series->line.name, series->region)
                          : series->line.name;
}

const struct value *series_median(const struct series *series)
{
    static const struct value absent;
    return series ? &series->median : &absent;
}

double series_spread(const struct series *series)
{
    double range = series->highest.number - series->lowest.number;
    return range == 0 ? 0 : series->median.number ? range / fabs(series->median.number) : NAN;
}

static int by_number(const void *a, const void *b)
{
    const struct value *x = a, *y = b;
    if (x->is_count && y->is_count)
        return ORDER_OF(x->count, y->count);
    return ORDER_OF(x->number, y->number);
}

static struct value midpoint(const struct value *lower, const struct value *upper)
{
    struct value middle = *lower;
    middle.number = (lower->number + upper->number) / 2;
    middle.count += (upper->count - lower->count) / 2;
    middle.is_count &= upper->is_count && (upper->count - lower->count) % 2 == 0;
    return middle;
}

static int summarise(struct arena *arena, struct series *series, size_t repeat_count)
{
    static const struct value some_runs = {CW_STATUS_PARTIAL, .coverage = 1,
                                           .note = "only some of the runs have it"};
    size_t n = series->sample_count;
    struct value *sorted = arena_copy(arena, series->samples, n, sizeof *sorted);
    if (!sorted)
        return error_no_memory();
    struct value quality = sorted[0];
    for (size_t i = 1; i < n; i++)
        value_absorb_quality(&quality, &sorted[i]);
    if (n < repeat_count)
        value_absorb_quality(&quality, &some_runs);
    series->median = series->lowest = series->highest = series->low = series->high = quality;
    if (!status_has_number(quality.status))
        return 0;
    double *numbers = ARENA_NEW(arena, double, n);
    if (!numbers)
        return error_no_memory();
    for (size_t i = 0; i < n; i++)
        numbers[i] = series->samples[i].number;
    series->numbers = (struct numbers){numbers, n};
    qsort(sorted, n, sizeof *sorted, by_number);
    size_t margin = median_margin(n, &series->confidence);
    series->median = midpoint(&sorted[(n - 1) / 2], &sorted[n / 2]);
    value_absorb_quality(&series->median, &quality);
    series->median.margin = sorted[n / 2].margin;
    series->lowest = sorted[0];
    series->highest = sorted[n - 1];
    series->low = sorted[margin];
    series->high = sorted[n - 1 - margin];
    return 0;
}

static int add_repeat(struct arena *arena, struct lineup *lineup, struct name_index *names,
                      struct run *const *runs, size_t count)
{
    struct job job;
    TRY(job_gather(arena, runs, count, &job));
    for (const struct topic *topic = job.topics; topic < job.topics + job.topic_count; topic++) {
        if (topic->is_interval)
            continue;
        int number = name_index_number(names, "%zu %s\n%s", topic->group_number, topic->group,
                                       topic->region ? topic->region : "\n");
        TRY(number);
        if ((size_t)number == lineup->count && !ARENA_APPEND(arena, lineup->items, lineup->count))
            return error_no_memory();
        struct repeated_topic *item = &lineup->items[number];
        TRY(ARENA_PUSH(arena, item->topics, item->count, topic));
    }
    for (size_t i = 0; i < count; i++)
        lineup->has_broken_run |= run_broke_off(runs[i]);
    lineup->is_of_ranks |= count > 1;
    lineup->repeat_count++;
    return 0;
}

int lineup_make(struct arena *arena, const struct cw_result *result, unsigned step,
                struct lineup *lineup)
{
    *lineup = (struct lineup){0};
    struct result_list repeats;
    TRY(result_split_repeats(arena, result, &repeats));
    struct name_index names = {0};
    int outcome = 0;
    for (size_t i = 0; outcome >= 0 && i < repeats.count; i++) {
        const struct cw_result *repeat = &repeats.items[i];
        if (repeat->runs[0]->step == step)
            outcome = add_repeat(arena, lineup, &names, repeat->runs, repeat->run_count);
    }
    name_index_release(&names);
    return outcome;
}

/* The topic's series start at `first`. Repeats mostly agree, so the search starts at the guess. */
static struct series *series_for(struct series_set *set, size_t first, size_t guess,
                                 const struct sheet_line *line)
{
    for (size_t i = 0, count = set->count - first; i < count; i++) {
        struct series *series = &set->series[first + (guess + i) % count];
        if (series->line.kind == line->kind && strcmp(series->line.name, line->name) == 0)
            return series;
    }
    return NULL;
}

static int add_sheet(struct arena *arena, struct series_set *set, size_t first,
                     const struct topic *topic, const struct sheet *sheet)
{
    for (size_t i = 0, guess = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        if (!line->statistics[STAT_TOTAL].status)
            continue;
        struct series *series = series_for(set, first, guess++, line);
        if (!series) {
            if (!(series = ARENA_APPEND(arena, set->series, set->count)))
                return error_no_memory();
            *series = (struct series){topic->group, topic->region, topic->sampled, topic->parent,
                                      .line = *line};
        }
        TRY(ARENA_PUSH(arena, series->samples, series->sample_count, line->statistics[STAT_TOTAL]));
    }
    return 0;
}

int lineup_add_series(struct arena *arena, const struct lineup *lineup, size_t item,
                      struct series_set *set)
{
    size_t first = set->count;
    for (size_t i = 0; i < lineup->items[item].count; i++) {
        const struct topic *topic = lineup->items[item].topics[i];
        struct sheet sheet;
        if (lineup->is_of_ranks)
            TRY(sheet_in_bands(arena, topic, &sheet));
        else
            TRY(sheet_of_section(arena, topic->rank_sections->run, topic->rank_sections->section,
                                 &sheet));
        TRY(add_sheet(arena, set, first, topic, &sheet));
    }
    for (size_t i = first; i < set->count; i++)
        TRY(summarise(arena, &set->series[i], lineup->repeat_count));
    return 0;
}

int series_gather(struct arena *arena, const struct cw_result *result, unsigned step,
                  struct series_set *set)
{
    *set = (struct series_set){0};
    struct lineup lineup;
    TRY(lineup_make(arena, result, step, &lineup));
    for (size_t i = 0; i < lineup.count; i++)
        TRY(lineup_add_series(arena, &lineup, i, set));
    return 0;
}

int lineup_visit(const struct lineup *lineup, series_visitor *visit, void *context)
{
    int outcome = 0;
    for (size_t i = 0; outcome >= 0 && i < lineup->count; i++) {
        struct arena scratch = {0};
        struct series_set set = {0};
        outcome = lineup_add_series(&scratch, lineup, i, &set);
        for (size_t j = 0; outcome >= 0 && j < set.count; j++)
            outcome = visit(context, &set.series[j]);
        arena_release(&scratch);
    }
    return outcome;
}
