/* The parsers that need nothing but their text. */
#include <math.h>
#include <string.h>

#include "cpu_string.h"
#include "experiments/rule.h"
#include "fuzz.h"
#include "launch/hostfile.h"
#include "machine/expression.h"

static void check_cpus(const struct cw_machine *machine, const struct cpu_list *list)
{
    PROMISE(list->count > 0 && list->count <= EXPRESSION_RESULT_LIMIT);
    for (size_t i = 0; i < list->count; i++)
        PROMISE(idset_has(&machine->allowed, list->cpus[i]));
}

void fuzz_expression(struct input input)
{
    expression_needs(input.text);
    expression_is_plain(input.text);
    for (enum sample sample = 0; sample < SAMPLE_COUNT; sample++) {
        const struct cw_machine *machine = sample_machine(sample);
        struct cpu_list list;
        if (accepted(expression_resolve(machine, input.arena, input.text, &list)))
            check_cpus(machine, &list);
        struct cpu_choice choice;
        if (accepted(cpu_string_resolve(machine, input.arena, input.text, sample % 2, &choice)))
            check_cpus(machine, &choice.cpus);
    }
}

void fuzz_formula(struct input input)
{
    static const double samples[] = {0, 1, -2.5, 1e308, 5e-324};
    struct formula formula;
    if (!accepted(formula_parse(input.arena, input.text, &formula)))
        return;
    double *values = ARENA_NEW(input.arena, double, formula.name_count);
    PROMISE(values);
    for (size_t first = 0; first < LENGTH(samples); first++) {
        for (size_t i = 0; i < formula.name_count; i++)
            values[i] = samples[(first + i) % LENGTH(samples)];
        PROMISE(!isinf(formula_evaluate(&formula, values)));
    }
    for (size_t i = 0; i < formula.name_count; i++) {
        struct formula quoted;
        const char *name = formula.names[i];
        PROMISE(formula_parse(input.arena, formula_quote(input.arena, name), &quoted) >= 0);
        PROMISE(quoted.name_count == 1 && strcmp(quoted.names[0], name) == 0);
    }
}

void fuzz_hosts(struct input input)
{
    struct hosts hosts;
    enum host_rules rules = input.size % (HOST_RULES_HYDRA + 1);
    if (!accepted(hosts_parse(input.arena, input.text, "hosts", rules, &hosts)) ||
        hosts.is_for_launcher)
        return;
    int ranks = hosts_deal(&hosts, (struct host_demand){.ranks = input.size % 8});
    if (!accepted(ranks))
        return;
    for (const struct host_entry *host = hosts.items; host < hosts.items + hosts.count; host++) {
        PROMISE(*host->name != '-' && (!host->most || host->ranks <= host->most));
        ranks -= (int)host->ranks;
    }
    PROMISE(ranks == 0);
}

void fuzz_rule(struct input input)
{
    static const struct series series[] = {
        {.line.name = "CPI", .median = {.status = CW_STATUS_MEASURED, .number = 2}},
        {.line.name = "DP [MFLOP/s]",
         .region = "a>b",
         .median = {.status = CW_STATUS_MEASURED, .number = 1e9}},
        {.line.name = "cycles", .median.status = CW_STATUS_DENIED},
    };
    struct change changes[] = {
        {.a = &series[0], .b = &series[0], .either = &series[0], .verdict = VERDICT_SAME},
        {.b = &series[1], .either = &series[1]},
        {.a = &series[2], .b = &series[2], .either = &series[2]},
    };
    struct side sides[2] = {0};
    for (size_t i = 0; i < LENGTH(changes); i++)
        changes[i].side = &sides[1];
    struct rule rule;
    if (!accepted(rule_parse(input.arena, input.text, &rule)))
        return;
    PROMISE(*rule.subject && isfinite(rule.limit));
    rules_on_comparison(input.arena, &(struct rules){&rule, .count = 1},
                        &(struct comparison){sides, LENGTH(sides), .changes = changes,
                                             .change_count = LENGTH(changes)});
}
