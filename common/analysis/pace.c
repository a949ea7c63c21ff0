#include "analysis/pace.h"

#include "support/error.h"
#include "support/status.h"

struct pace_keeper {
    struct arena *arena;
    struct pace *pace;
};

static int keep_series(void *context, const struct series *series)
{
    const struct pace_keeper *keeper = context;
    struct arena *arena = keeper->arena;
    if (series->line.role == ROLE_NONE)
        return 0;
    struct series kept = {
        series->group,
        series->region,
        series->sampled,
        series->is_nested,
        .line = {.role = series->line.role, .name = series->line.name},
        .numbers = {arena_copy(arena, series->numbers.items, series->numbers.count, sizeof(double)),
                    series->numbers.count},
        .median = series->median};
    if (kept.numbers.count && !kept.numbers.items)
        return error_no_memory();
    TRY(arena_keep_text(arena, &kept.line.name));
    TRY(arena_keep_text(arena, &kept.median.note));
    TRY(arena_keep_text(arena, &kept.median.remedy));
    return ARENA_PUSH(arena, keeper->pace->set.series, keeper->pace->set.count, kept);
}

static int gather(struct arena *arena, struct pace *pace)
{
    struct arena scratch = {0};
    struct lineup lineup;
    int outcome = lineup_make(&scratch, pace->runs, pace->runs->runs[0]->step, &lineup);
    if (outcome >= 0)
        outcome = lineup_visit(&lineup, keep_series, &(struct pace_keeper){arena, pace});
    pace->has_broken_run = lineup.has_broken_run;
    arena_release(&scratch);
    return outcome;
}

int paces_gather(struct arena *arena, const struct cw_result *result, struct pace **paces,
                 size_t *count)
{
    struct result_list variants;
    TRY(result_split_variants(arena, result, &variants));
    *count = variants.count;
    if (!(*paces = ARENA_NEW(arena, struct pace, variants.count)))
        return error_no_memory();
    for (size_t i = 0; i < variants.count; i++) {
        (*paces)[i].runs = &variants.items[i];
        TRY(gather(arena, &(*paces)[i]));
    }
    return 0;
}

bool pace_starts_section(const struct pace *pace, size_t index)
{
    const struct series *series = &pace->set.series[index];
    for (const struct series *it = series;
         it > pace->set.series && series_same_section(it - 1, it);)
        if ((--it)->line.role == ROLE_RUNTIME)
            return false;
    return series->line.role == ROLE_RUNTIME;
}

const char *pace_bandwidth_name(const struct pace *pace, size_t index)
{
    const struct series *section = &pace->set.series[index], *it = section;
    while (it > pace->set.series && series_same_section(it - 1, section))
        it--;
    const char *name = NULL;
    for (; it < pace->set.series + pace->set.count && series_same_section(it, section); it++)
        if (status_has_number(it->median.status) &&
            (it->line.role == ROLE_MEMORY_BANDWIDTH ||
             (it->line.role == ROLE_DECLARED_BANDWIDTH && !name)))
            name = it->line.name;
    return name;
}

const struct series *pace_find(const struct pace *pace, const struct series *like, const char *name,
                               size_t guess)
{
    const struct series wanted = {like->group, like->region, .line.name = name};
    const struct series *found = name ? series_find(&pace->set, &wanted, guess) : NULL;
    return found && status_has_number(found->median.status) ? found : NULL;
}
