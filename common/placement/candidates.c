#include "placement/candidates.h"

#include <string.h>
#include <sys/param.h>

#include "machine/expression.h"
#include "placement/nodes.h"
#include "placement/share.h"
#include "support/error.h"

struct candidate_search {
    const struct cw_machine *machine;
    struct arena *arena;
    const struct candidate_limits *limits;
    unsigned cpus, cores; /* that are allowed */
    struct candidates *found;
    struct footprint *footprints; /* of those that are pinned */
    size_t footprint_count;
};

/*
 * How a placement uses the machine: for each CPU that it takes, in compact order, the rank and the
 * domains. Two with the same footprint differ only in which of a domain's equal cores they take.
 */
struct footprint {
    struct used_cpu {
        unsigned rank, socket, die, cache, node, kind;
        unsigned is_sibling; /* of the one before */
    } * cpus;
    size_t count;
    bool has_siblings;
};

static int trace_footprint(const struct candidate_search *search,
                           const struct placement_candidate *candidate, struct footprint *footprint)
{
    const struct cw_machine *machine = search->machine;
    unsigned *owners = ARENA_NEW(search->arena, unsigned, machine->cpu_count);
    if (!owners)
        return error_no_memory();
    for (unsigned rank = 0; rank < MAX(candidate->ranks, 1); rank++)
        for (size_t i = 0; i < candidate->shares[rank].count; i++)
            owners[machine_cpu(machine, candidate->shares[rank].cpus[i]) - machine->cpus] =
                rank + 1;
    *footprint = (struct footprint){0};
    const struct machine_cpu *previous = NULL;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct machine_cpu *cpu = &machine->cpus[i];
        if (!owners[i])
            continue;
        bool is_sibling = previous && previous->core == cpu->core;
        TRY(ARENA_PUSH(
            search->arena, footprint->cpus, footprint->count,
            {owners[i], cpu->socket, cpu->die, cpu->cache, cpu->node, cpu->kind, is_sibling}));
        footprint->has_siblings |= is_sibling;
        previous = cpu;
    }
    return 0;
}

static bool is_known(const struct candidate_search *search, const struct footprint *footprint)
{
    for (size_t i = 0; i < search->footprint_count; i++) {
        const struct footprint *other = &search->footprints[i];
        if (other->count == footprint->count && other->count &&
            memcmp(other->cpus, footprint->cpus, other->count * sizeof *other->cpus) == 0)
            return true;
    }
    return false;
}

static int resolve_shares(const struct candidate_search *search,
                          struct placement_candidate *candidate)
{
    struct share_rule rule = {.threads = candidate->threads};
    if (candidate->cpus)
        TRY(expression_resolve(search->machine, search->arena, candidate->cpus, &rule.pool));
    if (candidate->per_domain)
        TRY(share_rule_parse(candidate->per_domain, &rule));
    if (!(candidate->shares = ARENA_NEW(search->arena, struct cpu_list, MAX(candidate->ranks, 1))))
        return error_no_memory();
    candidate->shares[0] = rule.pool;
    return candidate->ranks ? shares_divide(search->machine, search->arena, &rule,
                                            candidate->shares, candidate->ranks)
                            : 0;
}

/* Each rank interleaves over its own nodes, so it makes a difference only if one has several. */
static int spans_nodes(const struct candidate_search *search,
                       const struct placement_candidate *candidate)
{
    for (unsigned rank = 0; rank < MAX(candidate->ranks, 1); rank++) {
        struct idset cpus = {0}, nodes = {0};
        const char *note;
        TRY(idset_add_list(search->arena, &cpus, &candidate->shares[rank]));
        if (nodes_of_cpus(search->machine, search->arena, &cpus, &nodes, &note) == -ENOMEM)
            return -ENOMEM;
        if (idset_count(&nodes) > 1)
            return true;
    }
    return false;
}

static int add(struct candidate_search *search, struct placement_candidate candidate)
{
    if (!candidate.purpose)
        return error_no_memory();
    return ARENA_PUSH(search->arena, search->found->items, search->found->count, candidate);
}

/* Adds it and its interleaved twin, unless it does not fit the machine or is there already. */
static int offer(struct candidate_search *search, struct placement_candidate candidate)
{
    if (!candidate.purpose)
        return error_no_memory();
    if (search->limits->most_ranks && candidate.ranks > search->limits->most_ranks)
        return 0;
    int resolved = resolve_shares(search, &candidate);
    if (resolved < 0)
        return resolved == -ENOMEM ? resolved : 0;
    struct footprint footprint;
    TRY(trace_footprint(search, &candidate, &footprint));
    if (is_known(search, &footprint))
        return 0;
    TRY(ARENA_PUSH(search->arena, search->footprints, search->footprint_count, footprint));
    if (footprint.has_siblings)
        candidate.purpose = arena_printf(search->arena, "%s, SMT", candidate.purpose);
    TRY(add(search, candidate));
    int has_twin = search->limits->keeps_memory ? false : spans_nodes(search, &candidate);
    if (has_twin <= 0)
        return has_twin;
    candidate.interleave = true;
    candidate.purpose = arena_printf(search->arena, "%s, interleaved", candidate.purpose);
    return add(search, candidate);
}

/* `ranks` divide the expression's CPUs evenly. */
static int offer_cpus(struct candidate_search *search, const char *purpose, const char *cpus,
                      unsigned ranks, unsigned threads)
{
    if (!cpus)
        return error_no_memory();
    return offer(search, (struct placement_candidate){purpose, cpus, .ranks = ranks,
                                                      .threads = ranks ? threads : 0});
}

/* Counts the domains of a kind that have allowed CPUs, and gives the CPUs of the smallest. */
static unsigned count_domains(const struct candidate_search *search, char letter, unsigned *fewest)
{
    struct domain_span domains = machine_domains(search->machine, letter);
    unsigned count = 0, least = search->cpus;
    for (size_t i = 0; i < domains.count; i++) {
        unsigned cpus = (unsigned)domains.first[i].allowed.count;
        count += cpus > 0;
        least = cpus ? MIN(least, cpus) : least;
    }
    if (fewest)
        *fewest = least;
    return count;
}

/* With 0 threads, each rank takes its part of the domain's cores. */
static int offer_per_domain(struct candidate_search *search, char letter, unsigned each,
                            unsigned threads)
{
    const char *rule = threads ? arena_printf(search->arena, "%c:%u:%u", letter, each, threads)
                               : arena_printf(search->arena, "%c:%u", letter, each);
    if (!rule)
        return error_no_memory();
    return offer(
        search, (struct placement_candidate){arena_printf(search->arena, "%u rank%s a %s", each,
                                                          each > 1 ? "s" : "", domain_noun(letter)),
                                             .per_domain = rule,
                                             .ranks = each * count_domains(search, letter, NULL)});
}

/* The first `count` CPUs of a domain, cores first. */
static const char *first_cpus(struct arena *arena, const char *domain, unsigned count)
{
    return count > 1 ? arena_printf(arena, "%s:0-%u", domain, count - 1)
                     : arena_printf(arena, "%s:0", domain);
}

/* The ways to lay out so many ranks, or with 0 a program, of so many threads. */
static int offer_layouts(struct candidate_search *search, unsigned ranks, unsigned threads,
                         bool with_siblings)
{
    struct arena *arena = search->arena;
    unsigned count = MAX(ranks, 1) * threads;
    for (const char *letter = "MSC"; ranks && *letter; letter++) {
        unsigned domains = count_domains(search, *letter, NULL);
        if (domains > 1 && ranks % domains == 0)
            TRY(offer_per_domain(search, *letter, ranks / domains, threads));
    }
    if (count == search->cores || count == search->cpus)
        TRY(offer_cpus(search, "all cores", count == search->cores ? "N:cores" : "N", ranks,
                       threads));
    /* Ranks would get siblings of one another's cores from a list that goes round twice. */
    if (!ranks || count <= search->cores)
        TRY(offer_cpus(search, "compact", first_cpus(arena, "N", count), ranks, threads));
    if (search->machine->kind_count > 1)
        TRY(offer_cpus(search, "fastest cores", first_cpus(arena, "K0", count), ranks, threads));
    if (with_siblings || count > search->cores)
        TRY(offer_cpus(search, "compact", arena_printf(arena, "E:N:%u", count), ranks, threads));

    /* Some firmware shows several sockets as one NUMA node, and a node may have several caches. */
    char wide = count_domains(search, 'S', NULL) > count_domains(search, 'M', NULL) ? 'S' : 'M';
    TRY(offer_cpus(search, "scattered", arena_printf(arena, "%c:cbalanced:%u", wide, count), ranks,
                   threads));
    if (with_siblings)
        TRY(offer_cpus(search, "scattered", arena_printf(arena, "%c:balanced:%u", wide, count),
                       ranks, threads));
    if (count_domains(search, 'C', NULL) > count_domains(search, wide, NULL))
        TRY(offer_cpus(search, "scattered over caches",
                       arena_printf(arena, "C:cbalanced:%u", count), ranks, threads));
    return 0;
}

/* Half of the cores are enough where bandwidth or a lock is the limit. */
static int offer_thread_counts(struct candidate_search *search)
{
    TRY(offer_layouts(search, 0, search->cpus, false));
    TRY(offer_layouts(search, 0, search->cores, true));
    if (search->machine->kind_count > 1) {
        TRY(offer_cpus(search, "fastest cores", "K0:cores", 0, 0));
        TRY(offer_cpus(search, "fastest cores", "K0", 0, 0));
    }
    return search->cores > 1 ? offer_layouts(search, 0, search->cores / 2, false) : 0;
}

/* Whether the program has threads is not known, so one for each rank is tried as well. */
static int offer_threads_of_ranks(struct candidate_search *search, unsigned ranks)
{
    if (search->cores >= ranks)
        TRY(offer_layouts(search, ranks, search->cores / ranks, false));
    TRY(offer_layouts(search, ranks, search->cpus / ranks, false));
    return offer_layouts(search, ranks, 1, true);
}

/* Launchers give a slot to each core, so SMT adds threads and never ranks. */
static int offer_rank_counts(struct candidate_search *search)
{
    for (const char *letter = "MSC"; *letter; letter++) {
        unsigned fewest;
        if (!count_domains(search, *letter, &fewest))
            continue;
        TRY(offer_per_domain(search, *letter, 1, 0));
        if (search->cpus > search->cores)
            TRY(offer_per_domain(search, *letter, 1, fewest));
    }
    TRY(offer_cpus(search, "1 rank a core", "N:cores", search->cores, 1));
    return search->cpus % search->cores ? 0
                                        : offer_cpus(search, "1 rank a core", "N", search->cores,
                                                     search->cpus / search->cores);
}

static int offer_pinned(struct candidate_search *search)
{
    unsigned ranks = search->limits->ranks, threads = search->limits->threads;
    if (!search->limits->is_job)
        return threads ? offer_layouts(search, 0, threads, true) : offer_thread_counts(search);
    if (ranks)
        return threads ? offer_layouts(search, ranks, threads, true)
                       : offer_threads_of_ranks(search, ranks);
    if (!threads)
        return offer_rank_counts(search);
    if (search->cores >= threads)
        TRY(offer_layouts(search, search->cores / threads, threads, false));
    return offer_layouts(search, MIN(search->cores, search->cpus / threads), threads, false);
}

int candidates_choose(const struct cw_machine *machine, struct arena *arena,
                      const struct candidate_limits *limits, struct candidates *candidates)
{
    const struct cpu_list *allowed = &machine_domain(machine, 'N', 0)->allowed;
    struct candidate_search search = {.machine = machine,
                                      .arena = arena,
                                      .limits = limits,
                                      .cpus = (unsigned)allowed->count,
                                      .cores = (unsigned)machine_cores_in(machine, allowed),
                                      .found = candidates};
    *candidates = (struct candidates){0};
    uint64_t wanted = (uint64_t)MAX(limits->ranks, 1) * MAX(limits->threads, 1);
    if (wanted > search.cpus)
        return error_set(ERANGE,
                         "%llu threads on a host would need as many CPUs, and this one has %u to "
                         "use; ask for fewer",
                         (unsigned long long)wanted, search.cpus);
    TRY(offer_pinned(&search));
    if (!candidates->count)
        return error_set(ERANGE, "no placement fits the %u slot%s of a host; give the hosts more",
                         limits->most_ranks, limits->most_ranks == 1 ? "" : "s");

    /* Whether pinning helps at all is a question too. */
    unsigned ranks = limits->ranks ? limits->ranks : search.cores / MAX(limits->threads, 1);
    if (limits->most_ranks)
        ranks = MIN(ranks, limits->most_ranks);
    if (limits->needs_pinning || search.cpus == 1 || (limits->is_job && ranks < 2))
        return 0;
    return add(&search, (struct placement_candidate){
                            limits->is_job ? "the launcher's binding" : "not pinned",
                            .ranks = limits->is_job ? ranks : 0, .threads = limits->threads,
                            .is_unpinned = true});
}
