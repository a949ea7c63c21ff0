#include "experiments/trial.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "analysis/failure.h"
#include "analysis/ranking.h"
#include "cli/launcher.h"
#include "cli/message.h"
#include "experiments/preview.h"
#include "machine/expression.h"
#include "placement/candidates.h"
#include "support/text.h"

struct trial {
    const struct cw_machine *machine;
    struct variant typed;
    bool is_job;
    struct experiment *experiment;
    struct texts identities; /* one for each variant */
};

static bool is_auto(const char *expression)
{
    return strcasecmp(expression, "auto") == 0;
}

/* What tells variants apart. A job's CPUs are its hosts' to work out, so they stay as typed. */
static const char *identity_of(const struct trial *trial, const struct variant *variant)
{
    struct variant plain = *variant;
    struct cpu_list cpus;
    plain.words = NULL;
    if (!trial->is_job) {
        or_die(expression_resolve(trial->machine, &lasting, plain.placement.cpus, &cpus));
        plain.placement.cpus = allocated(cpu_list_text(&lasting, &cpus));
    }
    return pin_command_of(&plain);
}

/* Gives the label of an earlier variant that is the same, and then adds nothing. */
static const char *add_variant(struct trial *trial, struct variant variant)
{
    struct experiment *experiment = trial->experiment;
    const char *identity = identity_of(trial, &variant);
    for (size_t i = 0; i < trial->identities.count; i++) {
        if (strcmp(trial->identities.items[i], identity) != 0)
            continue;
        if (variant.purpose)
            experiment->variants[i].purpose = variant.purpose;
        return experiment->variants[i].label;
    }
    texts_add(&trial->identities, identity);
    variant.pin_command = pin_command_of(&variant);
    *APPEND(experiment->variants, experiment->variant_count) = variant;
    return NULL;
}

static void add_expression(struct trial *trial, const char *expression)
{
    struct variant variant = trial->typed;
    variant.placement.cpus = expression;
    variant.label = PHRASE("-c %s", (char *)allocated(text_printable_shell_line(
                                        &lasting, (const char *[]){expression, NULL})));
    const char *twin = add_variant(trial, variant);
    if (twin)
        say_note("%s is the same as %s, and is tried once", variant.label, twin);
}

/* The outermost level of OMP_NUM_THREADS, or 0. */
static unsigned threads_of_environment(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    return text ? (unsigned)MIN(strtoul(text, NULL, 10), ID_LIMIT) : 0;
}

/* "8 threads", or "4 x 2" for 4 ranks of 2 threads. */
static const char *size_words(const struct placement_candidate *candidate, unsigned ranks)
{
    size_t threads = candidate->shares ? candidate->shares->count : candidate->threads;
    if (ranks)
        return threads ? PHRASE("%u x %zu, ", ranks, threads) : PHRASE("%u ranks, ", ranks);
    return threads ? PHRASE("%zu thread%s, ", threads, threads > 1 ? "s" : "") : "";
}

static const char *layout_words(const struct placement_candidate *candidate)
{
    if (candidate->is_unpinned)
        return candidate->ranks ? "unplaced" : "-c N --set-only";
    if (candidate->per_domain)
        return PHRASE("--per-domain=%s", candidate->per_domain);
    return candidate->threads ? PHRASE("-c %s --threads=%u", candidate->cpus, candidate->threads)
                              : PHRASE("-c %s", candidate->cpus);
}

static void add_candidate(struct trial *trial, const struct placement_candidate *candidate,
                          unsigned hosts)
{
    struct variant variant = trial->typed;
    struct placement_options *placement = &variant.placement;
    struct rank_options *ranks = &placement->ranks;
    bool chooses_ranks = trial->is_job && !ranks->count;
    if (chooses_ranks)
        ranks->count = candidate->ranks * hosts;
    ranks->threads = candidate->is_unpinned ? 0 : candidate->threads;
    ranks->per_domain = candidate->per_domain;
    placement->cpus = candidate->is_unpinned && !trial->is_job ? "N" : candidate->cpus;
    placement->set_only |= candidate->is_unpinned && !trial->is_job;
    placement->interleave |= candidate->interleave;
    variant.label = PHRASE("%s%s%s", chooses_ranks ? PHRASE("--np=%u ", ranks->count) : "",
                           layout_words(candidate), candidate->interleave ? " -i" : "");
    variant.purpose = PHRASE("%s%s", size_words(candidate, ranks->count), candidate->purpose);

    /* A placement sets this by itself, unless the environment or a job's launcher is in charge. */
    unsigned wanted = trial->typed.placement.ranks.threads, inherited = threads_of_environment();
    if (wanted && wanted != inherited && (candidate->is_unpinned || (inherited && !trial->is_job)))
        texts_add(&variant.variables, PHRASE("OMP_NUM_THREADS=%u", wanted));
    add_variant(trial, variant);
}

static void add_candidates(struct trial *trial)
{
    const struct placement_options *typed = &trial->typed.placement;
    if (typed->ranks.per_domain || typed->ranks.no_share)
        die_usage("--try auto divides the CPUs itself; leave out --%s",
                  typed->ranks.per_domain ? "per-domain" : "no-share");
    struct job_hosts hosts = {.count = 1};
    if (trial->is_job && !(hosts = launcher_hosts(&typed->ranks)).count)
        die("only the launcher can read all of %s, so --try auto cannot count its hosts; name "
            "placements with --try EXPR",
            typed->ranks.hostfile);
    const struct candidate_limits limits = {
        .is_job = trial->is_job,
        .ranks = (typed->ranks.count + hosts.count - 1) / hosts.count,
        .most_ranks = typed->ranks.count ? 0 : hosts.slots,
        .threads = typed->ranks.threads ? typed->ranks.threads : threads_of_environment(),
        .keeps_memory = typed->interleave || typed->bind || typed->memory,
        .needs_pinning = typed->set_only || typed->skip || typed->per_thread || typed->per_process};
    if (limits.threads && !typed->ranks.threads)
        say_note("OMP_NUM_THREADS is %u, so other numbers of threads are not tried",
                 limits.threads);
    struct candidates candidates;
    if (candidates_choose(trial->machine, &lasting, &limits, &candidates) < 0)
        die("--try auto: %s", cw_last_error());
    for (size_t i = 0; i < candidates.count; i++)
        add_candidate(trial, &candidates.items[i], hosts.count);
}

/*
 * A placement under which the program fails is no choice, however fast its other runs were, so a
 * notice stands for those. Gives the first such status.
 */
static int leave_out_failures(const struct experiment *experiment, struct cw_result *result)
{
    const struct variant *variants = experiment->variants;
    size_t kept = 0;
    for (size_t i = 0; i < result->run_count; i++)
        if (!variants[result->runs[i]->variant - 1].has_dropped_out)
            result->runs[kept++] = result->runs[i];
    result->run_count = kept;
    int status = 0;
    for (size_t i = 0; i < experiment->variant_count; i++) {
        const struct notice notice = {
            NOTICE_PLACEMENT_FAILED,
            true,
            "With {placement} the program ended with status {status}, so that is not ranked.",
            {{"placement", .word = variants[i].label}, {"status", .number = variants[i].status}}};
        if (!variants[i].has_dropped_out)
            continue;
        status = status ? status : variants[i].status;
        if (kept)
            or_die(run_add_notice(result, result->runs[0], &notice));
    }
    return status;
}

static int measure_placements(struct invocation *invocation, struct experiment *experiment)
{
    struct output output = invocation_output(invocation);
    int status;
    struct cw_result *result = experiment_run(invocation, experiment, &status);
    int failure = leave_out_failures(experiment, result);
    /* A run that broke off before any other was made is shown for what it is. */
    bool is_ranked = result->run_count;
    for (size_t i = 0; i < result->run_count; i++)
        is_ranked &= !run_broke_off(result->runs[i]);
    for (size_t i = 0; !is_ranked && i < result->run_count; i++)
        result->runs[i]->pin_command = NULL;
    status = experiment_report(invocation, experiment, &output, result, status ? status : failure);
    if (is_ranked && output.path && !voice.quiet) {
        const struct cw_result *best;
        or_die(trial_best_runs(&invocation->arena, result, &best));
        fprintf(stderr, "%s: the best placement is\n    %s\n", voice.tool,
                best->runs[0]->pin_command);
    }
    result_free(result);
    return status;
}

int trial_measure(struct invocation *invocation, struct experiment *experiment,
                  const struct texts *expressions)
{
    if (expressions->count > MOST_LISTED_VARIANTS)
        die_usage("--try may be given at most %d times", MOST_LISTED_VARIANTS);
    unsigned needs = 0;
    for (size_t i = 0; i < expressions->count; i++)
        needs |= is_auto(expressions->items[i]) ? CANDIDATE_NEEDS
                                                : expression_needs(expressions->items[i]);
    struct cw_machine *machine = preview_machine(invocation, needs);
    struct trial trial = {machine, experiment->variants[0],
                          ranks_want_launcher(&invocation->placement.ranks),
                          .experiment = experiment};
    experiment->variants = NULL;
    experiment->variant_count = 0;
    experiment->outlasts_failures = true;
    for (size_t i = 0; i < expressions->count; i++)
        if (is_auto(expressions->items[i]))
            add_candidates(&trial);
        else
            add_expression(&trial, expressions->items[i]);
    int status = invocation->placement.ranks.dry_run
                     ? preview_variants(invocation, machine, experiment)
                     : measure_placements(invocation, experiment);
    machine_free(machine);
    return status;
}
