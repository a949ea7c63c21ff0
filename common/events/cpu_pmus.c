#include "events/cpu_pmus.h"

#include <string.h>

#include "events/names.h"
#include "events/ranges.h"
#include "events/terms.h"
#include "support/text.h"

static int parse_number(const char *key, const char *value, unsigned most, unsigned *number)
{
    uint64_t parsed;
    if (!text_to_u64(value, &parsed) || parsed > most)
        return error_set(EINVAL, "%s must be a number up to %u, not '%.200s'", key, most, value);
    *number = (unsigned)parsed;
    return 0;
}

static int parse_reach(const char *value, enum reach *reach)
{
    static const char *const names[] = {
        [REACH_MACHINE] = "machine", [REACH_SOCKET] = "socket", [REACH_DIE] = "die",
        [REACH_NODE] = "node",       [REACH_CACHE] = "cache",   [REACH_CORE] = "core",
    };
    for (*reach = REACH_MACHINE; *reach < LENGTH(names); ++*reach)
        if (names_alike(value, names[*reach]))
            return 0;
    return error_set(EINVAL, "per= takes machine, socket, die, node, cache or core, not '%.200s'",
                     value);
}

static int parse_class_setting(const char *key, const char *value, struct pmu_class *class)
{
    if (names_alike(key, "counters"))
        return parse_number(key, value, FIRST_FIXED_COUNTER, &class->counters);
    if (names_alike(key, "counters_no_smt"))
        return parse_number(key, value, FIRST_FIXED_COUNTER, &class->counters_no_smt);
    if (names_alike(key, "per"))
        return parse_reach(value, &class->reach);
    if (names_alike(key, "likwid"))
        class->likwid = value;
    else if (names_alike(key, "driver"))
        class->driver = value;
    else
        return error_set(
            EINVAL, "'%.200s' is none of counters, counters_no_smt, per, likwid and driver", key);
    return 0;
}

int pmu_class_parse(char *line, struct pmu_class *class)
{
    class->label = next_word(&line);
    class->pattern = next_word(&line);
    if (!class->pattern || strchr(class->pattern, '='))
        return error_set(EINVAL, "a PMU needs a label and a name, as in 'imc uncore_imc'");
    for (char *key; (key = next_word(&line));) {
        const char *value = cut_value(key);
        TRY(parse_class_setting(key, value ? value : "", class));
    }
    return 0;
}

int pmu_class_add_formats(struct arena *arena, char *settings, struct pmu_class *class)
{
    for (char *term; (term = next_word(&settings));) {
        const char *bits = cut_value(term);
        struct bit_field field;
        TRY(bit_field_parse(bits ? bits : term, &field));
        TRY(ARENA_PUSH(arena, class->formats, class->format_count,
                       (struct term_format){term, bits ? bits : term}));
    }
    return 0;
}

static int parse_general_counters(const char *value, struct limit *limit)
{
    uint64_t mask = 0;
    if (!names_alike(value, "none") && (!ranges_to_mask(value, &mask) || mask > GENERAL_COUNTERS))
        return error_set(EINVAL, "counters= takes a list such as 0-3, or none, not '%.200s'",
                         value);
    limit->counters = (limit->counters & ~GENERAL_COUNTERS) | mask;
    return 0;
}

static int parse_limit_setting(const char *key, const char *value, struct limit *limit)
{
    if (names_alike(key, "event"))
        return ranges_hold(limit->events = value, 0);
    if (names_alike(key, "umask"))
        return ranges_hold(limit->umasks = value, 0);
    if (names_alike(key, "counters"))
        return parse_general_counters(value, limit);
    if (names_alike(key, "fixed")) {
        unsigned number;
        TRY(parse_number(key, value, 63 - FIRST_FIXED_COUNTER, &number));
        limit->counters |= UINT64_C(1) << (FIRST_FIXED_COUNTER + number);
    } else if (names_alike(key, "pair")) {
        limit->pair = true;
    } else if (names_alike(key, "leader")) {
        limit->leader = value;
    } else if (names_alike(key, "generic")) {
        limit->generic = value;
    } else {
        return error_set(
            EINVAL, "'%.200s' is none of event, umask, counters, fixed, pair, leader and generic",
            key);
    }
    return 0;
}

int pmu_class_add_limit(struct arena *arena, char *settings, struct pmu_class *class)
{
    struct limit *limit = ARENA_APPEND(arena, class->limits, class->limit_count);
    if (!limit)
        return error_no_memory();
    limit->counters = GENERAL_COUNTERS;
    for (char *key; (key = next_word(&settings));) {
        const char *value = cut_value(key);
        TRY(parse_limit_setting(key, value ? value : "", limit));
    }
    return 0;
}
