/* measure --np: the one process that starts the launcher and reports the whole job. */
#include "cli/launcher.h"
#include "cli/load_machine.h"
#include "cli/message.h"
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

int run_front_end(struct invocation *invocation)
{
    const struct rank_options *options = &invocation->placement.ranks;
    if (!invocation->word_count)
        die_usage("name the program whose ranks are to be started");
    const char *wanted = invocation->common.output;
    if (wanted)
        or_die(output_expand(&lasting, wanted, &wanted));
    bool is_kept = wanted && names_a_folder(wanted);
    if (is_kept)
        invocation->common.output = NULL;
    struct output output = invocation_output(invocation);
    struct collection collection = {.deliver = deliver, .context = &output};
    collection_choose_folder(&collection, is_kept ? wanted : NULL);
    check_groups(invocation);
    struct launcher_job job = {options, invocation->placement.cpus,
                               .rank_command = rank_command(options, "output json csv",
                                                            courier_option(&collection.courier),
                                                            invocation->words)};
    if (launcher_needs_capacity(options)) {
        struct cw_machine *machine =
            load_machine(NULL, placement_options_needs(&invocation->placement));
        job.per_bare_host = ranks_capacity(options, job.pool, machine);
        machine_free(machine);
    }
    return collection_run(&collection, launcher_command(&job));
}
