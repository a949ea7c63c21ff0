/* measure --np: the one process that starts the launcher and reports the whole job. */
#include "cli/launcher.h"
#include "cli/load_machine.h"
#include "cli/message.h"
#include "experiments/inputs.h"
#include "mpi/collection.h"
#include "mpi/mpi.h"
#include "report/report.h"

static bool deliver(const void *output, const struct cw_result *result)
{
    return report_deliver(output, &(struct ruled_result){.result = result});
}

/* A mistyped group would otherwise be found by every rank, after the wait in the queue. */
static void check_groups(const struct invocation *invocation)
{
    struct invocation local = {.run.groups = invocation->run.groups, .words = invocation->words};
    struct run_request request = invocation_request(&local, 0);
    for (size_t i = 0; i < request.plan.group_count; i++) {
        /* The names of events are the compute nodes' to judge: their CPU may not be ours. */
        const char *group = request.plan.groups[i];
        struct plan *plan;
        if (plan_make(request.catalog, &(struct plan_request){&group, .group_count = 1}, &plan) < 0)
            say_note("on this host, %s", cw_last_error());
        else
            plan_free(plan);
    }
    invocation_release(&request);
    arena_release(&local.arena);
}

/* The ranks get our options, but the placement of this job, and nothing that is ours to do. */
static struct texts command_of_ranks(const struct invocation *invocation,
                                     const struct job_start *start, const char *courier_option)
{
    const struct placement_options *placement = start->placement;
    const char *without =
        PHRASE("output json csv pin %s %s %s", options_names(placement_option_specs),
               options_names(rank_option_specs),
               invocation->front_end_options ? invocation->front_end_options : "");
    struct texts rest = rank_command(&placement->ranks, without, courier_option, start->words);
    struct texts words = {0};
    texts_add(&words, rest.items[0]);
    if (placement->cpus)
        texts_add(&words, PHRASE("--pin=%s", placement->cpus));
    options_spell(&words, placement_option_specs, placement, "");
    options_spell(&words, rank_option_specs, &placement->ranks,
                  "np mpi hostfile mpi-options env dry-run escaped");
    /* The ranks of an experiment's first job have said what those of the others would. */
    if (invocation->announced && !invocation->common.verbose)
        texts_add(&words, "--quiet");
    for (size_t i = 0; i < start->variables.count; i++)
        texts_add(&words, PHRASE("--env=%s", start->variables.items[i]));
    for (size_t i = 1; i < rest.count; i++)
        texts_add(&words, rest.items[i]);
    return words;
}

static char **command_of_job(const struct invocation *invocation, const struct job_start *start,
                             struct collection *collection)
{
    collection->first_rank_announces = !invocation->announced && !invocation->common.quiet;
    const struct rank_options *options = &start->placement->ranks;
    struct launcher_job job = {
        options, start->placement->cpus,
        .rank_command = command_of_ranks(invocation, start, courier_option(&collection->courier))};
    if (launcher_needs_capacity(options)) {
        struct cw_machine *machine = load_machine(NULL, placement_options_needs(start->placement));
        job.per_bare_host = ranks_capacity(options, job.pool, machine);
        machine_free(machine);
    }
    return launcher_command(&job);
}

static void check_start(const struct invocation *invocation, const struct job_start *start)
{
    static bool are_groups_checked;
    if (!start->words || !*start->words)
        die_usage("name the program whose ranks are to be started");
    if (!are_groups_checked)
        check_groups(invocation);
    are_groups_checked = true;
}

void front_end_check(struct invocation *invocation, const struct job_start *start)
{
    check_start(invocation, start);
    struct collection collection = {0};
    collection_choose_folder(&collection, NULL);
    command_of_job(invocation, start, &collection);
}

int front_end_gather(struct invocation *invocation, const struct job_start *start,
                     struct cw_result *result)
{
    struct collection collection = {.gathered = result};
    collection_choose_folder(&collection, NULL);
    if (invocation->inputs && inputs_start(invocation->inputs) < 0) {
        say_error("%s", cw_last_error());
        return EXIT_OWN_FAILURE;
    }
    int status = collection_run(&collection, command_of_job(invocation, start, &collection));
    invocation->announced = true;
    if (invocation->inputs)
        or_die(inputs_stop(invocation->inputs, result, NULL));
    return status;
}

int run_front_end(struct invocation *invocation)
{
    const struct job_start start = {invocation->words, .placement = &invocation->placement};
    check_start(invocation, &start);
    const char *wanted = invocation->common.output;
    if (wanted)
        or_die(output_expand(&lasting, wanted, &wanted));
    bool is_kept = wanted && names_a_folder(wanted);
    if (is_kept)
        invocation->common.output = NULL;
    struct output output = invocation_output(invocation);
    struct collection collection = {.deliver = deliver, .context = &output, .takes_packed = true};
    collection.courier.wants_full = is_kept && report_json_form == JSON_FULL;
    collection_choose_folder(&collection, is_kept ? wanted : NULL);
    char **command = command_of_job(invocation, &start, &collection);
    return invocation->placement.ranks.dry_run ? finish_stdout(0)
                                               : collection_run(&collection, command);
}
