#include "experiments/sweep.h"

#include <sys/param.h>

#include "cli/launcher.h"
#include "cli/message.h"
#include "experiments/preview.h"
#include "machine/expression.h"
#include "placement/nodes.h"
#include "placement/steps.h"

static struct variant *add_step(struct experiment *experiment, const struct variant *whole,
                                unsigned step)
{
    struct variant *variant = APPEND(experiment->variants, experiment->variant_count);
    *variant = *whole;
    variant->step = step;
    return variant;
}

/* Ends the tool if a step needs more than there are. */
static void check_steps(const struct idset *steps, size_t most, const char *whose, const char *noun)
{
    int beyond = most < ID_LIMIT ? idset_next(steps, (int)most) : -1;
    if (beyond >= 0)
        die_usage("--scaling asks for %d %ss, but %s has %zu", beyond, noun, whose, most);
}

/* -m and -i mean the nodes of the whole list in every step, so that only the CPUs change. */
static void fix_memory(const struct cw_machine *machine, const struct cpu_list *cpus,
                       struct placement_options *placement)
{
    if (placement->memory || !(placement->bind || placement->interleave))
        return;
    struct idset set = {0}, nodes = {0};
    const char *note;
    or_die(idset_add_list(&lasting, &set, cpus));
    or_die(nodes_of_cpus(machine, &lasting, &set, &nodes, &note));
    if (note)
        say_note("%s", note);
    placement->memory = allocated(idset_text(&lasting, &nodes));
}

static void plan_cpus(const struct cw_machine *machine, struct variant whole, struct idset *steps,
                      struct experiment *experiment)
{
    const struct rank_options *ranks = &whole.placement.ranks;
    if (ranks->threads || ranks->per_domain || ranks->per_rank)
        die_usage("--scaling chooses the number of threads; to scale over ranks, add --np");
    const char *expression = whole.placement.cpus ? whole.placement.cpus : "N";
    struct cpu_list typed, cpus;
    or_die(expression_resolve(machine, &lasting, expression, &typed));
    or_die(steps_order_cpus(machine, &lasting, expression, &cpus));
    if (!idset_count(steps))
        or_die(steps_for_cpus(machine, &lasting, &cpus, steps));
    check_steps(steps, cpus.count, whole.placement.cpus ? "-C" : "this host", "CPU");
    fix_memory(machine, &cpus, &whole.placement);
    IDSET_FOR_EACH (step, steps) {
        struct variant *variant = add_step(experiment, &whole, (unsigned)step);
        bool is_as_typed = (size_t)step == cpus.count &&
                           memcmp(cpus.cpus, typed.cpus, cpus.count * sizeof *cpus.cpus) == 0;
        variant->placement.cpus =
            is_as_typed
                ? expression
                : allocated(cpu_list_text(&lasting, &(struct cpu_list){cpus.cpus, (size_t)step}));
        /* An inherited setting would make every step run the same number of threads. */
        texts_add(&variant->variables, PHRASE("OMP_NUM_THREADS=%d", step));
    }
}

static void plan_ranks(const struct cw_machine *machine, struct variant whole, struct idset *steps,
                       struct experiment *experiment)
{
    struct rank_options *ranks = &whole.placement.ranks;
    unsigned hosts = MAX(1, launcher_hosts(ranks).count), most = ranks->count;
    if (!most && !idset_count(steps))
        die_usage("--scaling needs --np, or a list of ranks such as --scaling=1,2,4");
    if (!idset_count(steps))
        or_die(steps_for_ranks(&lasting, most, hosts, steps));
    if (most)
        check_steps(steps, most, "--np", "rank");
    IDSET_FOR_EACH (step, steps)
        most = MAX(most, (unsigned)step);
    /* Fewer ranks would divide all of a list among them, and use as many CPUs as more do. */
    if (whole.placement.cpus && !ranks->threads && !ranks->per_domain && !ranks->no_share) {
        struct cpu_list pool;
        or_die(expression_resolve(machine, &lasting, whole.placement.cpus, &pool));
        unsigned per_host = (most + hosts - 1) / hosts;
        ranks->threads = per_host && per_host < pool.count ? (unsigned)pool.count / per_host : 1;
    }
    IDSET_FOR_EACH (step, steps)
        add_step(experiment, &whole, (unsigned)step)->placement.ranks.count = (unsigned)step;
}

int sweep_measure(struct invocation *invocation, struct experiment *experiment, const char *list)
{
    struct idset steps = {0};
    if (*list && steps_parse(&lasting, list, &steps) < 0)
        die_usage("--scaling: %s", cw_last_error());
    if (idset_count(&steps) > MOST_LISTED_VARIANTS)
        die_usage("--scaling takes at most %d steps; pick some, as in 1,2,4,8",
                  MOST_LISTED_VARIANTS);
    if (!*list && invocation->word_count && strchr(*invocation->words, ',') &&
        steps_parse(&lasting, *invocation->words, &(struct idset){0}) >= 0)
        die_usage("the list must follow a '=': --scaling=%s", *invocation->words);
    struct cw_machine *machine = preview_machine(invocation, MACHINE_CACHES | MACHINE_KINDS);
    const struct variant whole = experiment->variants[0];
    experiment->variants = NULL;
    experiment->variant_count = 0;
    experiment->keeps_order = true;
    (ranks_want_launcher(&whole.placement.ranks) ? plan_ranks : plan_cpus)(machine, whole, &steps,
                                                                           experiment);
    int status = whole.placement.ranks.dry_run ? preview_variants(invocation, machine, experiment)
                                               : experiment_measure(invocation, experiment);
    machine_free(machine);
    return status;
}
