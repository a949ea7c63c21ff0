#include "placement/steps.h"

#include <ctype.h>
#include <string.h>

#include "machine/expression.h"
#include "machine/ordering.h"
#include "support/error.h"

enum { MOST_CPUS_ONE_BY_ONE = 12, MOST_DOMAIN_ENDS = 8 };
/* A round number is no step if the end of a domain is within this factor of it. */
static const double NEAR = 1.15;

int steps_parse(struct arena *arena, const char *text, struct idset *steps)
{
    int outcome = idset_add_text(arena, steps, text);
    if (outcome == -ENOMEM || (outcome >= 0 && idset_next(steps, -1) > 0))
        return outcome;
    return error_set(EINVAL, "'%.80s' is no list of counts from 1 to %d, such as 1,2,4,8 or 1-18",
                     text, ID_LIMIT - 1);
}

/* Of a valid expression: each part is a letter with a number, and at most a colon after it. */
static bool names_whole_domains(const char *expression)
{
    for (const char *c = expression;; c++) {
        c += strspn(c, " \t");
        if (!isalpha((unsigned char)*c++))
            return false;
        c += strspn(c, "0123456789");
        c += strspn(c, " \t:");
        if (*c != '@')
            return !*c;
    }
}

int steps_order_cpus(const struct cw_machine *machine, struct arena *arena, const char *expression,
                     struct cpu_list *cpus)
{
    TRY(expression_resolve(machine, arena, expression, cpus));
    struct cpu_list compact = *cpus;
    return names_whole_domains(expression) ? order_cores_first(machine, arena, &compact, cpus) : 0;
}

/* Adds the places where the list reaches a new domain; of many, only the 1st, 2nd, 4th, ... */
static int add_domain_ends(const struct cw_machine *machine, struct arena *arena,
                           const struct cpu_list *cpus, char letter, struct idset *ends)
{
    struct idset seen = {0};
    struct cpu_list places = {0};
    for (unsigned i = 0; i < cpus->count; i++) {
        unsigned domain = cpu_domain_number(machine_cpu(machine, cpus->cpus[i]), letter);
        if (domain == NO_DOMAIN || idset_has(&seen, domain))
            continue;
        TRY(idset_add(arena, &seen, domain));
        TRY(cpu_list_append(arena, &places, i));
    }
    bool are_many = places.count > MOST_DOMAIN_ENDS;
    for (size_t i = 1; i < places.count; i += are_many ? i : 1)
        TRY(idset_add(arena, ends, places.cpus[i]));
    return 0;
}

/* How many CPUs at the start of the list have a core each. */
static int count_lone_cpus(const struct cw_machine *machine, struct arena *arena,
                           const struct cpu_list *cpus)
{
    struct idset cores = {0};
    for (size_t i = 0; i < cpus->count; i++) {
        unsigned core = machine_cpu(machine, cpus->cpus[i])->core;
        if (idset_has(&cores, core))
            return (int)i;
        TRY(idset_add(arena, &cores, core));
    }
    return (int)cpus->count;
}

static int add_unless_near(struct arena *arena, const struct idset *ends, unsigned step,
                           struct idset *steps)
{
    int end = idset_next(ends, (int)(step / NEAR));
    return end >= 0 && end < step * NEAR ? 0 : idset_add(arena, steps, step);
}

int steps_for_cpus(const struct cw_machine *machine, struct arena *arena,
                   const struct cpu_list *cpus, struct idset *steps)
{
    unsigned count = (unsigned)cpus->count;
    if (count >= ID_LIMIT)
        return error_set(ERANGE, "a sweep takes at most %d CPUs", ID_LIMIT - 1);
    if (count <= MOST_CPUS_ONE_BY_ONE) {
        for (unsigned step = 1; step <= count; step++)
            TRY(idset_add(arena, steps, step));
        return 0;
    }
    struct idset ends = {0};
    int lone = count_lone_cpus(machine, arena, cpus);
    TRY(lone);
    TRY(idset_add(arena, &ends, count));
    TRY(add_domain_ends(machine, arena, cpus, 'M', &ends));
    /* Bandwidth saturates within the first NUMA node, so the strides are shorter there. */
    unsigned first_node = (unsigned)idset_next(&ends, -1);
    TRY(idset_add(arena, &ends, (unsigned)lone));
    for (const char *letter = "SKC"; *letter; letter++)
        TRY(add_domain_ends(machine, arena, cpus, *letter, &ends));
    for (unsigned step = 1; step < count; step *= 2) {
        TRY(add_unless_near(arena, &ends, step, steps));
        if (step > 1 && step + step / 2 < first_node)
            TRY(add_unless_near(arena, &ends, step + step / 2, steps));
    }
    IDSET_FOR_EACH (end, &ends)
        TRY(idset_add(arena, steps, (unsigned)end));
    return 0;
}

int steps_for_ranks(struct arena *arena, unsigned ranks, unsigned hosts, struct idset *steps)
{
    if (ranks >= ID_LIMIT)
        return error_set(ERANGE, "a sweep takes at most %d ranks", ID_LIMIT - 1);
    unsigned per_host = ranks % hosts ? ranks : ranks / hosts;
    for (unsigned step = 1; step < per_host; step *= 2)
        TRY(idset_add(arena, steps, step));
    for (unsigned step = per_host; step < ranks; step *= 2)
        TRY(idset_add(arena, steps, step));
    return idset_add(arena, steps, ranks);
}
