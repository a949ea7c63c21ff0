#include "analysis/sides.h"

#include <string.h>

#include "analysis/failure.h"
#include "support/text.h"

void side_letter(size_t index, char letter[static SIDE_LETTER_SIZE])
{
    size_t length = 0;
    for (size_t rest = index + 1; rest && length < SIDE_LETTER_SIZE - 1; rest = (rest - 1) / 26)
        length++;
    letter[length] = '\0';
    for (size_t rest = index + 1; length; rest = (rest - 1) / 26)
        letter[--length] = (char)('A' + (rest - 1) % 26);
}

bool sides_took_turns(const struct side *a, const struct side *b)
{
    return a->experiment && a->experiment == b->experiment;
}

int side_warnings_add(struct arena *arena, struct side_warnings *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return warning ? ARENA_PUSH(arena, warnings->items, warnings->count, warning)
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

static int warn_of_facts(struct arena *arena, struct side_warnings *warnings,
                         const struct side *first, const struct side *side)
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
    TRY(describe(arena, first->result, a));
    TRY(describe(arena, side->result, b));
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (strcmp(a[i], b[i]) != 0)
            TRY(side_warnings_add(arena, warnings, "The %s differs: %s in A, %s in %s.",
                                  subjects[i], a[i], b[i], side->letter));
    return 0;
}

int sides_find_differences(struct arena *arena, struct side *sides, size_t count,
                           struct side_warnings *warnings)
{
    struct side *first = sides, *end = sides + count;
    for (struct side *side = first; side < end; side++) {
        TRY(result_failure(arena, side->result, &side->failure));
        if (side->failure)
            TRY(side_warnings_add(arena, warnings, "%s may not have done all its work: %s.",
                                  side->letter, side->failure));
    }
    /* The variants of one experiment differ in what the user wanted them to. */
    for (struct side *side = first + 1; side < end; side++)
        if (!sides_took_turns(first, side))
            TRY(warn_of_facts(arena, warnings, first, side));
    return 0;
}
