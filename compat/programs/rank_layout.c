#include "rank_layout.h"

#include <stdlib.h>
#include <string.h>

#include "cli/rank_options.h"
#include "cpu_string.h"
#include "placement/share.h"
#include "tool.h"

struct spacing {
    struct share_rule rule;
    unsigned distance;
    bool is_close;
};

/* N[:spread|close] */
static unsigned read_ordered(const char *option, const char *text, bool *is_close)
{
    char *order;
    unsigned long number = strtoul(text, &order, 10);
    if (!number || number >= ID_LIMIT ||
        (*order && strcmp(order, ":close") != 0 && strcmp(order, ":spread") != 0))
        die_usage("%s takes N, N:spread or N:close, not '%s'", option, text);
    if (*order)
        *is_close = strcmp(order, ":close") == 0;
    return (unsigned)number;
}

static struct spacing spacing_of(const struct rank_layout *layout)
{
    struct spacing spacing = {.rule.letter = 'N'};
    if (layout->threads)
        spacing.rule.threads = read_ordered("-t", layout->threads, &spacing.is_close);
    if (layout->per_domain && share_rule_parse(layout->per_domain, &spacing.rule) < 0)
        die_usage("-nperdomain: %s", cw_last_error());
    spacing.rule.threads += !spacing.rule.threads;
    spacing.distance = layout->distance
                           ? read_ordered("--dist", layout->distance, &spacing.is_close)
                           : spacing.rule.threads;
    if (spacing.distance < spacing.rule.threads)
        die_usage("with --dist %u, ranks of %u threads would overlap", spacing.distance,
                  spacing.rule.threads);
    return spacing;
}

void rank_layout_check(const struct rank_layout *layout)
{
    if (layout->expressions && (layout->per_domain || layout->distance))
        die_usage("-pin names all the CPUs; leave out -nperdomain and --dist");
    spacing_of(layout);
}

unsigned rank_layout_capacity(const struct rank_layout *layout, const struct cw_machine *machine)
{
    if (!layout->per_domain)
        return layout->expressions ? ranks_named(layout->expressions) : 0;
    struct share_rule rule = spacing_of(layout).rule;
    int count = share_rule_capacity(machine, &lasting, &rule);
    if (count < 0)
        die("-nperdomain %s: %s", layout->per_domain, cw_last_error());
    return (unsigned)count;
}

static unsigned resolve_each(const struct rank_layout *layout, const struct cw_machine *machine,
                             struct cpu_list *shares, unsigned count)
{
    char *rest = allocated(arena_strdup(&lasting, layout->expressions));
    unsigned rank = 0, threads = layout->threads ? spacing_of(layout).rule.threads : ID_LIMIT;
    for (; rank < count && rest; rank++) {
        shares[rank] = tool_choose_cpus(machine, strsep(&rest, "_"), true);
        shares[rank].count = shares[rank].count < threads ? shares[rank].count : threads;
    }
    return rank;
}

static unsigned fill_domains(const struct spacing *spacing, const struct cw_machine *machine,
                             struct cpu_list *shares, unsigned count)
{
    struct domain_span domains = machine_domains(machine, spacing->rule.letter);
    unsigned rank = 0, threads = spacing->rule.threads;
    size_t slots = spacing->rule.per_domain ? spacing->rule.per_domain : count;
    for (const struct domain *domain = domains.first; domain < domains.first + domains.count;
         domain++) {
        struct cpu_list cpus;
        or_die(cpu_string_domain(machine, &lasting, domain, !spacing->is_close, &cpus));
        for (size_t slot = 0; cpus.count && slot < slots && rank < count; slot++) {
            size_t first = slot * spacing->distance;
            if (first + threads > cpus.count)
                die("domain %s has %zu CPUs, too few for %zu ranks of %u threads, %u apart",
                    domain->name, cpus.count, slots, threads, spacing->distance);
            shares[rank++] = (struct cpu_list){cpus.cpus + first, threads};
        }
    }
    return rank;
}

struct cpu_list *rank_layout_divide(const struct rank_layout *layout,
                                    const struct cw_machine *machine, unsigned count)
{
    struct cpu_list *shares = NEW(struct cpu_list, count);
    struct spacing spacing = spacing_of(layout);
    unsigned placed = layout->expressions ? resolve_each(layout, machine, shares, count)
                                          : fill_domains(&spacing, machine, shares, count);
    if (placed < count)
        die("%s places %u ranks on this host, but %u are started here; add hosts or lower -np",
            layout->expressions ? "-pin" : "-nperdomain", placed, count);
    return shares;
}
