#include "cli/rank_options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <corewise/base.h>

#include "cli/message.h"
#include "machine/expression.h"
#include "placement/share.h"
#include "support/job.h"

#define FIELD(name) offsetof(struct rank_options, name)

const struct option_spec rank_option_specs[] = {
    {.name = "threads",
     .kind = OPTION_COUNT,
     .offset = FIELD(threads),
     .argument = "N",
     .help = "give each rank N CPUs of its host, and as many OpenMP threads"},
    {.name = "per-domain",
     .kind = OPTION_TEXT,
     .offset = FIELD(per_domain),
     .argument = "K:N[:T]",
     .help = "put N ranks, of T threads, in each domain of a kind: M:1, S:2:4, or G:1 for one next "
             "to each GPU"},
    {.name = "per-rank",
     .kind = OPTION_TEXT,
     .offset = FIELD(per_rank),
     .argument = "E1_E2...",
     .help = "one CPU expression for each rank of a host",
     .excludes = "threads per-domain pin"},
    {.name = "no-share",
     .offset = FIELD(no_share),
     .help = "the CPU list is this rank's own, not the host's to divide",
     .excludes = "threads per-domain per-rank"},
    {.name = "np",
     .kind = OPTION_COUNT,
     .offset = FIELD(count),
     .argument = "N",
     .help = "start N ranks through the site's launcher"},
    {.name = "mpi",
     .kind = OPTION_TEXT,
     .offset = FIELD(mpi),
     .argument = "LAUNCHER",
     .help = "slurm, openmpi, mpich, mvapich or intelmpi (default: the one found)"},
    {.name = "hostfile",
     .kind = OPTION_TEXT,
     .offset = FIELD(hostfile),
     .argument = "FILE",
     .help = "the hosts, one a line: host, host:N or host slots=N"},
    {.name = "mpi-options",
     .kind = OPTION_TEXTS,
     .offset = FIELD(launcher_options),
     .argument = "WORDS",
     .help = "further options for the launcher",
     .needs = "np mpi hostfile"},
    {.name = "env",
     .kind = OPTION_TEXTS,
     .offset = FIELD(variables),
     .argument = "NAME[=VALUE]",
     .help = "set a variable for the program, or pass ours on to every host"},
    {.name = "dry-run",
     .offset = FIELD(dry_run),
     .help = "print the launcher's command or an experiment's placements, and start nothing",
     .needs = "np mpi hostfile try scaling"},
    {.name = "escaped", .offset = FIELD(escaped)},
    {0},
};

bool ranks_want_launcher(const struct rank_options *options)
{
    return options->count || options->mpi || options->hostfile;
}

bool ranks_want_shares(const struct rank_options *options, const char *pool)
{
    struct rank rank = job_member();
    return options->threads || options->per_domain || options->per_rank ||
           (pool && !options->no_share && rank.local_number >= 0 && rank_may_share_host(rank));
}

unsigned ranks_machine_needs(const struct rank_options *options)
{
    if (options->per_domain)
        return expression_needs(
            (const char[]){(char)toupper((unsigned char)*options->per_domain), '0', '\0'});
    return options->per_rank ? expression_needs(options->per_rank) : 0;
}

void rank_prepare(const struct rank_options *options, char **words)
{
    for (size_t i = 0; i < options->variables.count; i++) {
        const char *entry = options->variables.items[i];
        if (*entry == '=' || !*entry)
            die_usage("--env needs NAME or NAME=VALUE, not '%s'", entry);
        if (strchr(entry, '='))
            putenv((char *)entry);
    }
    for (; options->escaped && *words; words++)
        *words += **words == ESCAPE_MARK;
}

static void resolve_each(struct arena *arena, const char *expressions,
                         const struct cw_machine *machine, struct cpu_list *shares, unsigned count)
{
    char *rest = allocated(arena_strdup(arena, expressions));
    for (unsigned rank = 0; rank < count; rank++) {
        const char *expression = strsep(&rest, "_");
        if (!expression)
            die("--per-rank has %u expression%s, but %u ranks are started on this host", rank,
                rank > 1 ? "s" : "", count);
        or_die(expression_resolve(machine, arena, expression, &shares[rank]));
    }
}

static struct share_rule rule_of(const struct rank_options *options)
{
    struct share_rule rule = {.threads = options->threads};
    if (options->per_domain && share_rule_parse(options->per_domain, &rule) < 0)
        die_usage("--per-domain: %s", cw_last_error());
    return rule;
}

void ranks_check(const struct rank_options *options)
{
    rule_of(options);
}

unsigned ranks_capacity(const struct rank_options *options, const char *pool,
                        const struct cw_machine *machine)
{
    if (options->per_rank)
        return ranks_named(options->per_rank);
    struct share_rule rule = rule_of(options);
    if (pool)
        or_die(expression_resolve(machine, &lasting, pool, &rule.pool));
    return (unsigned)or_die(share_rule_capacity(machine, &lasting, &rule));
}

unsigned ranks_named(const char *expressions)
{
    unsigned count = 1;
    for (; *expressions; expressions++)
        count += *expressions == '_';
    return count;
}

struct cpu_list *ranks_divide(struct arena *arena, const struct rank_options *options,
                              const char *pool, const struct cw_machine *machine, unsigned count)
{
    if (count > ID_LIMIT)
        die("%u ranks are more than one host can take", count);
    struct cpu_list *shares = allocated(ARENA_NEW(arena, struct cpu_list, count));
    if (options->per_rank && pool)
        die_usage("--per-rank names all the CPUs; leave out the other expression");
    if (options->per_rank) {
        resolve_each(arena, options->per_rank, machine, shares, count);
        return shares;
    }
    struct share_rule rule = rule_of(options);
    if (pool)
        or_die(expression_resolve(machine, arena, pool, &rule.pool));
    if (shares_divide(machine, arena, &rule, shares, count) < 0)
        die("%s: %s", (char *)allocated(job_host(arena)), cw_last_error());
    if (!rule.letter && !rule.threads && rule.pool.count % count)
        say_note("%u ranks cannot divide %zu CPUs evenly; each gets %zu, and the rest stay unused",
                 count, rule.pool.count, shares[0].count);
    return shares;
}

static void forbid_repinning(void)
{
    setenv("I_MPI_PIN", "off", true);
    /* MVAPICH's variables start with MV2_ up to version 2, and with MVP_ from version 3 on. */
    setenv("MV2_ENABLE_AFFINITY", "0", true);
    setenv("MVP_ENABLE_AFFINITY", "0", true);
}

/* A note would be lost, since only rank 0 prints those and any rank may find this. */
static void warn_of_second_name(struct rank rank)
{
    /* Hydra numbers the ranks under each name of a host from 0, and tells them that name. */
    const char *name = getenv("MPIR_CVAR_CH3_INTERFACE_HOSTNAME");
    if (name && host_is_loopback(name) && rank.local_number == 0 && rank.local_count < rank.count)
        say_error("rank %d was started on '%s'; if the job has this host under another name too, "
                  "ranks share CPUs. Give each host one name",
                  rank.number, name);
}

void rank_guard_placement(const struct rank_options *options)
{
    struct rank rank = job_member();
    if (rank.number >= 0 || ranks_want_shares(options, NULL))
        forbid_repinning();
    if (options->no_share || rank.number < 0)
        return;
    if (rank.local_number < 0)
        say_note("the launcher does not tell its ranks their place on the host, so each takes the "
                 "whole CPU list; give each a list of its own, with --no-share");
    warn_of_second_name(rank);
}

unsigned rank_count_to_divide(struct rank rank)
{
    if (rank.number < 0)
        return 1;
    if (rank.local_number < 0)
        die("this launcher does not tell rank %d its place on the host; give each rank its CPUs "
            "with --no-share",
            rank.number);
    unsigned place = (unsigned)rank.local_number;
    return rank.local_count > place ? rank.local_count : place + 1;
}

/* Ends the tool if the share would depend on the number of ranks here, which is unknown. */
static void check_share_is_known(const struct rank_options *options, const char *pool,
                                 const struct cw_machine *machine, unsigned count)
{
    static const char cause[] = "this launcher does not tell how many ranks are on this host";
    if (options->per_domain || options->per_rank)
        return;
    if (!options->threads)
        die("%s, so they cannot divide the CPU list; say how many CPUs each gets with --threads, "
            "or give --no-share if the list is this rank's own",
            cause);
    /* Once the cores run out, all ranks move to cores with siblings; the earlier cannot know. */
    if (!pool && (size_t)count * options->threads >
                     machine_cores_in(machine, &machine_domain(machine, 'N', 0)->allowed))
        die("%s, and they need more CPUs than it has cores; say how many with --per-domain N:RANKS",
            cause);
}

struct cpu_list rank_share(struct arena *arena, const struct rank_options *options,
                           const char *pool, const struct cw_machine *machine, struct cpu_list *all)
{
    struct rank rank = job_member();
    unsigned count = rank_count_to_divide(rank);
    if (rank.number >= 0 && !rank.local_count)
        check_share_is_known(options, pool, machine, count);
    struct cpu_list *shares = ranks_divide(arena, options, pool, machine, count);
    struct cpu_list own = shares[rank.number < 0 ? 0 : rank.local_number];
    struct idset taken = {0};
    for (unsigned i = 0; i < count; i++)
        or_die(idset_add_list(arena, &taken, &shares[i]));
    or_die(idset_to_list(arena, &taken, all));
    if (pool && rank_may_share_host(rank))
        say_note("the ranks of each host divide the CPU list, and rank %d gets %s%s", rank.number,
                 (char *)allocated(cpu_list_text(arena, &own)),
                 ranks_want_shares(options, NULL) ? "" : "; --no-share gives each the whole list");
    setenv("OMP_NUM_THREADS", PHRASE("%zu", own.count), rule_of(options).threads != 0);
    return own;
}
