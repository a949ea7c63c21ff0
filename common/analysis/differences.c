#include "analysis/differences.h"

#include <string.h>

#include "analysis/failure.h"
#include "support/text.h"

int comparison_warn(struct arena *arena, struct comparison *comparison, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return warning ? ARENA_PUSH(arena, comparison->warnings, comparison->warning_count, warning)
                   : error_no_memory();
}

enum { CPU_MODEL, SHAPE, HOST, CPUS, PINNING, MEMORY, RANKS, COUNTED, COMMAND, ENDING, FACT_COUNT };

static int describe(struct arena *arena, const struct cw_result *result, const char **facts)
{
    struct result_parts repeats;
    TRY(result_split_repeats(arena, result, &repeats));
    const struct cw_result *last = &repeats.items[repeats.count - 1];
    const struct run *run = last->runs[0];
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
    facts[RANKS] = arena_printf(arena, "%zu", last->run_count);
    facts[COUNTED] = run->counted ? run->counted : "unknown";
    facts[COMMAND] = run->command ? text_shell_line(arena, run->command) : "none";
    facts[ENDING] = arena_printf(arena, "%d", worst_status);
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (!facts[i])
            return error_no_memory();
    return 0;
}

static int warn_of_facts(struct arena *arena, struct comparison *comparison,
                         const struct side *side)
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
    TRY(describe(arena, comparison->sides[0].result, a));
    TRY(describe(arena, side->result, b));
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (strcmp(a[i], b[i]) != 0)
            TRY(comparison_warn(arena, comparison, "The %s differs: %s in A, %s in %s.",
                                subjects[i], a[i], b[i], side->letter));
    return 0;
}

int comparison_find_differences(struct arena *arena, struct comparison *comparison)
{
    struct side *first = comparison->sides, *end = first + comparison->side_count;
    for (struct side *side = first; side < end; side++) {
        TRY(result_failure(arena, side->result, &side->failure));
        if (side->failure)
            TRY(comparison_warn(arena, comparison, "%s may not have done all its work: %s.",
                                side->letter, side->failure));
    }
    /* The variants of one experiment differ in what the user wanted them to. */
    for (struct side *side = first + 1; side < end; side++)
        if (!side->experiment || side->experiment != first->experiment)
            TRY(warn_of_facts(arena, comparison, side));
    return 0;
}
