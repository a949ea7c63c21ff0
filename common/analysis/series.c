#include "analysis/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/merge.h"
#include "analysis/name_index.h"
#include "support/error.h"
#include "support/status.h"

unsigned result_repeat_count(const struct cw_result *result)
{
    unsigned count = 1;
    for (size_t i = 0; i < result->run_count; i++)
        count = result->runs[i]->repeat < count ? count : result->runs[i]->repeat + 1;
    return count;
}

unsigned result_step_count(const struct cw_result *result)
{
    unsigned count = 0;
    for (size_t i = 0; i < result->run_count; i++)
        count = result->runs[i]->step < count ? count : result->runs[i]->step;
    return count;
}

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
        return (x->count > y->count) - (x->count < y->count);
    return (x->number > y->number) - (x->number < y->number);
}

/*
 * The k-th lowest and k-th highest of n samples enclose the true median unless fewer than k fall
 * on one side of it, whatever their distribution. Gives the largest k - 1 that holds at 95%.
 */
static size_t interval_margin(size_t n, double *confidence)
{
    double log_chance = (double)n * log(0.5), tail = exp(log_chance);
    for (size_t margin = 0;; margin++) {
        *confidence = 1 - 2 * tail;
        log_chance += log((double)(n - margin) / (double)(margin + 1));
        tail += exp(log_chance);
        if (1 - 2 * tail < 0.95)
            return margin;
    }
}

static struct value midpoint(const struct value *lower, const struct value *upper)
{
    struct value middle = *lower;
    middle.number = (lower->number + upper->number) / 2;
    middle.count += (upper->count - lower->count) / 2;
    middle.is_count &= upper->is_count && (upper->count - lower->count) % 2 == 0;
    return middle;
}

static int summarise(struct arena *arena, struct series *series)
{
    size_t n = series->sample_count;
    struct value *sorted = arena_copy(arena, series->samples, n, sizeof *sorted);
    if (!sorted)
        return error_no_memory();
    struct value quality = sorted[0];
    for (size_t i = 1; i < n; i++)
        value_absorb_quality(&quality, &sorted[i]);
    series->median = series->lowest = series->highest = series->low = series->high = quality;
    if (!status_has_number(quality.status))
        return 0;
    qsort(sorted, n, sizeof *sorted, by_number);
    size_t margin = interval_margin(n, &series->confidence);
    series->median = midpoint(&sorted[(n - 1) / 2], &sorted[n / 2]);
    value_absorb_quality(&series->median, &quality);
    series->lowest = sorted[0];
    series->highest = sorted[n - 1];
    series->low = sorted[margin];
    series->high = sorted[n - 1 - margin];
    return 0;
}

struct series_gatherer {
    struct arena *arena;
    struct series_set *set;
    struct name_index names;
};

static int add_sheet(struct series_gatherer *gatherer, const struct topic *topic,
                     const struct sheet *sheet)
{
    struct series_set *set = gatherer->set;
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        if (!line->statistics[STAT_TOTAL].status)
            continue;
        int number = name_index_number(&gatherer->names, "%zu %s\n%s\n%d %s", topic->group_number,
                                       topic->group, topic->region ? topic->region : "\n",
                                       (int)line->kind, line->name);
        TRY(number);
        if ((size_t)number == set->count) {
            struct series *series = ARENA_APPEND(gatherer->arena, set->series, set->count);
            if (!series)
                return error_no_memory();
            *series = (struct series){topic->group, topic->region, .line = *line};
        }
        struct series *series = &set->series[number];
        struct value *sample = ARENA_APPEND(gatherer->arena, series->samples, series->sample_count);
        if (!sample)
            return error_no_memory();
        *sample = line->statistics[STAT_TOTAL];
    }
    return 0;
}

static int add_repeat(struct series_gatherer *gatherer, struct run *const *runs, size_t count)
{
    struct job job;
    TRY(job_gather(gatherer->arena, runs, count, &job));
    for (size_t i = 0; i < job.topic_count; i++) {
        const struct topic *topic = &job.topics[i];
        if (topic->is_interval)
            continue;
        struct sheet sheet;
        if (count > 1)
            TRY(sheet_by_rank(gatherer->arena, topic, &sheet));
        else
            TRY(sheet_of_section(gatherer->arena, runs[0], topic->parts[0].section, &sheet));
        TRY(add_sheet(gatherer, topic, &sheet));
    }
    gatherer->set->repeat_count++;
    return 0;
}

int series_gather(struct arena *arena, const struct cw_result *result, unsigned step,
                  struct series_set *set)
{
    *set = (struct series_set){0};
    struct series_gatherer gatherer = {.arena = arena, .set = set};
    int outcome = 0;
    if (result_is_job(result))
        outcome = add_repeat(&gatherer, result->runs, result->run_count);
    else
        for (size_t i = 0; outcome >= 0 && i < result->run_count; i++)
            if (result->runs[i]->step == step)
                outcome = add_repeat(&gatherer, &result->runs[i], 1);
    name_index_release(&gatherer.names);
    for (size_t i = 0; outcome >= 0 && i < set->count; i++)
        outcome = summarise(arena, &set->series[i]);
    return outcome;
}
