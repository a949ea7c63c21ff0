#include "placement/share.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "machine/ordering.h"
#include "support/error.h"

static bool scan_count(const char **cursor, unsigned *count)
{
    if (**cursor != ':' || !isdigit((unsigned char)(*cursor)[1]))
        return false;
    char *end;
    unsigned long number = strtoul(*cursor + 1, &end, 10);
    *cursor = end;
    *count = (unsigned)number;
    return number >= 1 && number <= ID_LIMIT;
}

int share_rule_parse(const char *text, struct share_rule *rule)
{
    const char *cursor = text + (*text != '\0');
    rule->letter = (char)toupper((unsigned char)*text);
    unsigned threads = 0;
    if (!*text || !strchr(DOMAIN_LETTERS, rule->letter) ||
        !scan_count(&cursor, &rule->per_domain) || (*cursor && !scan_count(&cursor, &threads)) ||
        *cursor)
        return error_set(EINVAL,
                         "'%.80s' is not KIND:RANKS[:THREADS], such as M:1 or S:2:4; the "
                         "kinds are N, S, D, C, M, K and G",
                         text);
    if (threads && rule->threads && threads != rule->threads)
        return error_set(EINVAL, "'%s' asks for %u threads a rank, and --threads for %u; keep one",
                         text, threads, rule->threads);
    rule->threads = threads ? threads : rule->threads;
    return 0;
}

static int too_few(const char *where, size_t cpus, size_t ranks, unsigned threads)
{
    return error_set(ERANGE,
                     "%zu rank%s of %u thread%s need%s %zu CPUs, but %s has %zu for this job; "
                     "start fewer ranks or threads here",
                     ranks, ranks > 1 ? "s" : "", threads, threads > 1 ? "s" : "",
                     ranks > 1 ? "" : "s", ranks * threads, where, cpus);
}

/* One of `slots` equal parts of a domain: whole cores if there are enough, else neighbours. */
static int take_slot(const struct cw_machine *machine, struct arena *arena, const char *where,
                     struct cpu_list compact, size_t slot, size_t slots, unsigned threads,
                     struct cpu_list *share)
{
    struct cpu_list ordered;
    size_t cores = machine_cores_in(machine, &compact);
    TRY(order_cores_first(machine, arena, &compact, &ordered));
    threads = threads ? threads : cores >= slots ? (unsigned)(cores / slots) : 1;
    if (slots * threads > compact.count)
        return too_few(where, compact.count, slots, threads);
    if (slots * threads <= cores) {
        *share = (struct cpu_list){ordered.cpus + slot * threads, threads};
        return 0;
    }
    size_t size = compact.count / slots;
    TRY(order_cores_first(machine, arena, &(struct cpu_list){compact.cpus + slot * size, size},
                          share));
    share->count = threads;
    return 0;
}

static bool same_cpus(const struct cpu_list *a, const struct cpu_list *b)
{
    return a->count == b->count && memcmp(a->cpus, b->cpus, a->count * sizeof *a->cpus) == 0;
}

/* A domain's CPUs that the job may use and, unless it is NULL, that are in the pool. */
static int usable_cpus(struct arena *arena, const struct domain *domain, const struct idset *pool,
                       struct cpu_list *cpus)
{
    *cpus = (struct cpu_list){0};
    for (size_t i = 0; i < domain->allowed.count; i++)
        if (!pool || idset_has(pool, domain->allowed.cpus[i]))
            TRY(cpu_list_append(arena, cpus, domain->allowed.cpus[i]));
    return 0;
}

int share_rule_capacity(const struct cw_machine *machine, struct arena *arena,
                        const struct share_rule *rule)
{
    struct idset pool = {0};
    TRY(idset_add_list(arena, &pool, &rule->pool));
    struct domain_span domains = machine_domains(machine, rule->letter);
    size_t ranks = 0;
    for (size_t i = 0; i < domains.count; i++) {
        struct cpu_list cpus;
        TRY(usable_cpus(arena, &domains.first[i], rule->pool.count ? &pool : NULL, &cpus));
        ranks += cpus.count ? rule->per_domain : 0;
    }
    if (!ranks)
        return error_set(ERANGE, "this host has no %c domain with CPUs for the job", rule->letter);
    return ranks <= ID_LIMIT
               ? (int)ranks
               : error_set(ERANGE, "%zu ranks are more than one host can take", ranks);
}

static int fill_domains(const struct cw_machine *machine, struct arena *arena,
                        const struct share_rule *rule, struct cpu_list *shares, unsigned count)
{
    struct idset pool = {0};
    TRY(idset_add_list(arena, &pool, &rule->pool));
    struct domain_span domains = machine_domains(machine, rule->letter);
    unsigned rank = 0, usable = 0;
    for (size_t i = 0; i < domains.count && rank < count; i++) {
        const struct domain *domain = &domains.first[i];
        struct cpu_list cpus;
        TRY(usable_cpus(arena, domain, rule->pool.count ? &pool : NULL, &cpus));
        if (!cpus.count)
            continue;
        usable++;
        /* GPUs that are nearest to the same CPUs divide those among them. */
        size_t twins = 1, earlier = 0;
        for (size_t j = 0; rule->letter == 'G' && j < domains.count; j++) {
            bool is_twin = j != i && same_cpus(&domains.first[j].allowed, &domain->allowed);
            twins += is_twin;
            earlier += is_twin && j < i;
        }
        for (size_t slot = 0; slot < rule->per_domain && rank < count; slot++)
            TRY(take_slot(machine, arena, domain->name, cpus, earlier * rule->per_domain + slot,
                          twins * rule->per_domain, rule->threads, &shares[rank++]));
    }
    if (rank < count)
        return error_set(ERANGE,
                         "%c:%u places %u ranks on this host, which has %u %c domains with "
                         "CPUs for the job, but %u are started here",
                         rule->letter, rule->per_domain, rank, usable, rule->letter, count);
    return 0;
}

static int check_disjoint(struct arena *arena, const struct cpu_list *shares, unsigned count)
{
    struct idset taken = {0};
    for (unsigned rank = 0; rank < count; rank++) {
        for (size_t i = 0; i < shares[rank].count; i++)
            if (idset_has(&taken, shares[rank].cpus[i]))
                return error_set(EINVAL,
                                 "CPU %u would go to two ranks; --per-rank names each rank's CPUs",
                                 shares[rank].cpus[i]);
        TRY(idset_add_list(arena, &taken, &shares[rank]));
    }
    return 0;
}

static int cut_pool(const struct share_rule *rule, struct cpu_list *shares, unsigned count)
{
    size_t cpus = rule->pool.count;
    unsigned threads = rule->threads ? rule->threads : cpus >= count ? (unsigned)(cpus / count) : 1;
    if ((size_t)count * threads > cpus)
        return error_set(ERANGE,
                         "the %u ranks on this host divide the CPU list, which has %zu and "
                         "would need %zu; name more CPUs, or give --no-share if the list is "
                         "this rank's own",
                         count, cpus, (size_t)count * threads);
    for (unsigned rank = 0; rank < count; rank++)
        shares[rank] = (struct cpu_list){rule->pool.cpus + (size_t)rank * threads, threads};
    return 0;
}

int shares_divide(const struct cw_machine *machine, struct arena *arena,
                  const struct share_rule *rule, struct cpu_list *shares, unsigned count)
{
    const struct share_rule whole_node = {
        .letter = 'N', .per_domain = count, .threads = rule->threads};
    if (rule->pool.count && !rule->letter)
        TRY(cut_pool(rule, shares, count));
    else
        TRY(fill_domains(machine, arena, rule->letter ? rule : &whole_node, shares, count));
    return check_disjoint(arena, shares, count);
}
