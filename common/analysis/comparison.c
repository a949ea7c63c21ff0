#include "analysis/comparison.h"

#include <math.h>
#include <string.h>

#include "analysis/failure.h"
#include "analysis/ranks.h"
#include "support/error.h"
#include "support/status.h"
#include "support/text.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_ONLY_IN_A] = "only in A",       [VERDICT_ONLY_IN_B] = "only in B",
        [VERDICT_NOT_COUNTED] = "no value",      [VERDICT_SAME] = "same",
        [VERDICT_WITHIN_NOISE] = "within noise", [VERDICT_NOISE_UNKNOWN] = "noise unknown",
        [VERDICT_CHANGED] = "changed",
    };
    return names[verdict];
}

/* The chance that one side's n samples all fall beyond the other's m though nothing changed. */
static double chance_of_separation(size_t n, size_t m)
{
    double chance = 2;
    for (size_t i = 1; i <= n; i++)
        chance *= (double)i / (double)(m + i);
    return chance;
}

static enum verdict judge(const struct series *a, const struct series *b, double difference)
{
    if (difference == 0)
        return VERDICT_SAME;
    if (a->low.number <= b->high.number && b->low.number <= a->high.number)
        return VERDICT_WITHIN_NOISE;
    bool is_single = a->sample_count == 1 || b->sample_count == 1;
    if (is_single && fabs(difference) <= hypot(a->median.margin, b->median.margin))
        return VERDICT_WITHIN_NOISE;
    /* Three runs a side are just enough. A single run shows no noise, so it is never enough. */
    bool enough = a->sample_count > 1 && b->sample_count > 1 &&
                  chance_of_separation(a->sample_count, b->sample_count) < 0.101;
    return enough ? VERDICT_CHANGED : VERDICT_NOISE_UNKNOWN;
}

static struct change change_between(const struct series *a, const struct series *b)
{
    if (!a || !b)
        return (struct change){a, b, a ? a : b,
                               .verdict = a ? VERDICT_ONLY_IN_A : VERDICT_ONLY_IN_B};
    struct change change = {a, b, a, .difference = a->median, .verdict = VERDICT_NOT_COUNTED};
    const struct value *from = &a->median, *to = &b->median;
    value_absorb_quality(&change.difference, to);
    change.difference.is_count = false;
    change.percent = change.difference;
    if (!status_has_number(change.difference.status))
        return change;
    double difference = !from->is_count || !to->is_count ? to->number - from->number
                        : to->count >= from->count       ? (double)(to->count - from->count)
                                                         : -(double)(from->count - to->count);
    change.difference.number = difference;
    change.percent.number = difference ? 100 * difference / fabs(from->number) : 0;
    change.percent.margin *= 100 / fabs(from->number);
    if (!isfinite(change.percent.number))
        change.percent = (struct value){CW_STATUS_UNDEFINED, .number = NAN, .note = "A is 0"};
    change.verdict = judge(a, b, difference);
    return change;
}

static int add_change(struct arena *arena, struct comparison *comparison, const struct series *a,
                      const struct series *b)
{
    struct change *slot = ARENA_APPEND(arena, comparison->changes, comparison->change_count);
    if (!slot)
        return error_no_memory();
    *slot = change_between(a, b);
    return 0;
}

static int line_up(struct arena *arena, struct comparison *comparison, const struct series_set *a,
                   const struct series_set *b)
{
    bool *is_matched = ARENA_NEW(arena, bool, b->count);
    if (!is_matched)
        return error_no_memory();
    for (size_t i = 0, guess = 0; i < a->count; i++) {
        const struct series *match = series_find(b, &a->series[i], guess);
        if (match) {
            is_matched[match - b->series] = true;
            guess = (size_t)(match - b->series) + 1;
        }
        TRY(add_change(arena, comparison, &a->series[i], match));
    }
    for (size_t i = 0; i < b->count; i++)
        if (!is_matched[i])
            TRY(add_change(arena, comparison, NULL, &b->series[i]));
    return 0;
}

enum { CPU_MODEL, SHAPE, HOST, CPUS, PINNING, MEMORY, RANKS, COUNTED, COMMAND, ENDING, FACT_COUNT };

static int describe(struct arena *arena, const struct cw_result *result, const char **facts)
{
    const struct run *run = result->runs[result_step_count(result) ? result->run_count - 1 : 0];
    int worst_status = 0;
    for (size_t i = 0; i < result->run_count; i++)
        worst_status = worst_status ? worst_status : result->runs[i]->exit_status;
    facts[CPU_MODEL] = run->machine.brand ? run->machine.brand : "unknown";
    facts[SHAPE] = arena_printf(arena, "%u sockets, %u NUMA nodes, %zu cores", run->machine.sockets,
                                run->machine.nodes, run->machine.core_count);
    facts[HOST] = run->host;
    facts[CPUS] = run->cpus.count  ? cpu_list_text(arena, &run->cpus)
                  : run->inherited ? run->inherited
                                   : "any";
    facts[PINNING] = run->pinned ? "pinned" : "not pinned";
    facts[MEMORY] = run->memory ? run->memory : "default";
    facts[RANKS] = arena_printf(arena, "%zu", result_is_job(result) ? result->run_count : 1);
    facts[COUNTED] = run->counted ? run->counted : "unknown";
    facts[COMMAND] = run->command ? text_shell_line(arena, run->command) : "none";
    facts[ENDING] = arena_printf(arena, "%d", worst_status);
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (!facts[i])
            return error_no_memory();
    return 0;
}

static int warn_of_differences(struct arena *arena, struct comparison *comparison)
{
    static const char *const subjects[FACT_COUNT] = {
        [CPU_MODEL] = "machine's CPU",
        [SHAPE] = "machine's size",
        [HOST] = "host",
        [CPUS] = "placement's CPU list",
        [PINNING] = "placement",
        [MEMORY] = "memory placement",
        [RANKS] = "number of ranks",
        [COUNTED] = "counted activity",
        [COMMAND] = "command",
        [ENDING] = "exit status",
    };
    const char *a[FACT_COUNT], *b[FACT_COUNT];
    TRY(describe(arena, comparison->results[0], a));
    TRY(describe(arena, comparison->results[1], b));
    for (size_t i = 0; i < FACT_COUNT; i++) {
        if (strcmp(a[i], b[i]) == 0)
            continue;
        const char **warning = ARENA_APPEND(arena, comparison->warnings, comparison->warning_count);
        if (!warning || !(*warning = arena_printf(arena, "The %s differs: %s in A, %s in B.",
                                                  subjects[i], a[i], b[i])))
            return error_no_memory();
    }
    return 0;
}

static int warn_of_failure(struct arena *arena, struct comparison *comparison, size_t side)
{
    TRY(result_failure(arena, comparison->results[side], &comparison->failures[side]));
    if (!comparison->failures[side])
        return 0;
    const char *warning = arena_printf(arena, "%s may not have done all its work: %s.",
                                       side ? "B" : "A", comparison->failures[side]);
    return warning ? ARENA_PUSH(arena, comparison->warnings, comparison->warning_count, warning)
                   : error_no_memory();
}

int comparison_make(struct arena *arena, struct comparison *comparison)
{
    struct series_set sets[2];
    /* Of a sweep, only the last step is compared. */
    for (size_t i = 0; i < LENGTH(sets); i++)
        TRY(series_gather(arena, comparison->results[i], result_step_count(comparison->results[i]),
                          &sets[i]));
    TRY(line_up(arena, comparison, &sets[0], &sets[1]));
    for (size_t i = 0; i < LENGTH(sets); i++)
        TRY(warn_of_failure(arena, comparison, i));
    return warn_of_differences(arena, comparison);
}
