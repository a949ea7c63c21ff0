#include "analysis/sides.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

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

enum { CPU_MODEL, SHAPE, HOST, CPUS, PINNING, MEMORY, COUNTED, COMMAND, FACT_COUNT };

static int describe(struct arena *arena, const struct run *run, const char **facts)
{
    facts[CPU_MODEL] = run->machine.brand ? run->machine.brand : "unknown";
    facts[SHAPE] = arena_printf(arena, "%u sockets, %u NUMA nodes, %zu cores", run->machine.sockets,
                                run->machine.nodes, run->machine.core_count);
    facts[HOST] = run->host;
    facts[CPUS] = run->cpus.count  ? cpu_list_text(arena, &run->cpus)
                  : run->inherited ? run->inherited
                                   : "any";
    facts[PINNING] = run->pinned ? "pinned" : "not pinned";
    facts[MEMORY] = run->memory ? run->memory : "default";
    facts[COUNTED] = run->counted ? run->counted : "unknown";
    facts[COMMAND] = run->command ? text_shell_line(arena, run->command) : "none";
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (!facts[i])
            return error_no_memory();
    return 0;
}

/* How a fact differs in the first rank in which it does. */
struct difference {
    const char *in_a, *in_b;
    int rank;
    size_t rank_count, alike_count; /* of the ranks in which it differs, and does so in this way */
};

static int compare_runs(struct arena *arena, struct arena *scratch, const struct run *in_a,
                        const struct run *in_b, struct difference *differences)
{
    const char *a[FACT_COUNT], *b[FACT_COUNT];
    TRY(describe(scratch, in_a, a));
    TRY(describe(scratch, in_b, b));
    for (size_t i = 0; i < FACT_COUNT; i++) {
        struct difference *it = &differences[i];
        if (strcmp(a[i], b[i]) == 0)
            continue;
        if (!it->rank_count)
            *it = (struct difference){arena_strdup(arena, a[i]), arena_strdup(arena, b[i]),
                                      .rank = MAX(in_a->rank, in_b->rank)};
        if (!it->in_a || !it->in_b)
            return error_no_memory();
        it->rank_count++;
        it->alike_count += strcmp(a[i], it->in_a) == 0 && strcmp(b[i], it->in_b) == 0;
    }
    return 0;
}

/* Each rank against its namesake. A program that is no job counts as rank 0. */
static int compare_ranks(struct arena *arena, const struct cw_result *a, const struct cw_result *b,
                         struct difference *differences)
{
    bool are_single = a->run_count == 1 && b->run_count == 1;
    int outcome = 0;
    for (size_t i = 0, j = 0; outcome >= 0 && i < a->run_count && j < b->run_count;) {
        int order = are_single ? 0 : MAX(a->runs[i]->rank, 0) - MAX(b->runs[j]->rank, 0);
        struct arena scratch = {0};
        outcome = order ? 0 : compare_runs(arena, &scratch, a->runs[i], b->runs[j], differences);
        arena_release(&scratch);
        i += order <= 0;
        j += order >= 0;
    }
    return outcome;
}

static int first_bad_status(const struct cw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        if (result->runs[i]->exit_status)
            return result->runs[i]->exit_status;
    return 0;
}

static int warn_of_facts(struct arena *arena, struct side_warnings *warnings,
                         const struct side *first, const struct side *side)
{
    static const char *const subjects[FACT_COUNT] = {
        [CPU_MODEL] = "machine's CPU",   [SHAPE] = "machine's size", [HOST] = "host",
        [CPUS] = "placement's CPU list", [PINNING] = "placement",    [MEMORY] = "memory placement",
        [COUNTED] = "counted activity",  [COMMAND] = "command",
    };
    struct result_list of_a, of_b;
    TRY(result_split_repeats(arena, first->result, &of_a));
    TRY(result_split_repeats(arena, side->result, &of_b));
    const struct cw_result *a = &of_a.items[of_a.count - 1], *b = &of_b.items[of_b.count - 1];
    struct difference differences[FACT_COUNT] = {0};
    TRY(compare_ranks(arena, a, b, differences));
    for (size_t i = 0; i < FACT_COUNT; i++) {
        const struct difference *it = &differences[i];
        char where[64] = "";
        if (!it->rank_count)
            continue;
        if (it->alike_count < MAX(a->run_count, b->run_count))
            snprintf(where, sizeof where, " in rank %d", it->rank);
        if (*where && it->rank_count > 1)
            snprintf(where, sizeof where, " in rank %d and %zu more", it->rank, it->rank_count - 1);
        TRY(side_warnings_add(arena, warnings, "The %s differs%s: %s in A, %s in %s.", subjects[i],
                              where, it->in_a, it->in_b, side->letter));
    }
    if (a->run_count != b->run_count)
        TRY(side_warnings_add(arena, warnings, "The number of ranks differs: %zu in A, %zu in %s.",
                              a->run_count, b->run_count, side->letter));
    int in_a = first_bad_status(first->result), in_b = first_bad_status(side->result);
    return in_a == in_b
               ? 0
               : side_warnings_add(arena, warnings, "The exit status differs: %d in A, %d in %s.",
                                   in_a, in_b, side->letter);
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
