/* What measure does differently when it is one rank of a job. */
#include <signal.h>
#include <unistd.h>

#include "cli/load_machine.h"
#include "cli/message.h"
#include "mpi/courier.h"
#include "mpi/mpi.h"
#include "support/job.h"

static const char *address;

static const struct option_spec specs[] = {{.name = "collect", .kind = OPTION_TEXT}, {0}};

void rank_share_units(struct invocation *invocation, struct run_request *request)
{
    struct rank rank = job_member();
    if (rank.local_count == 1 || rank.local_number < 0)
        return;
    if (rank.local_number > 0) {
        request->units_elsewhere = true;
    } else if (rank.local_count && request->placement->host_cpus.count) {
        request->plan.cpus = &request->placement->host_cpus;
    } else if (!request->cpus.count || request->placement->host_cpus.count) {
        /* Where the launcher put the others is not known, so take all that the job may use. */
        struct cw_machine *machine = load_machine(NULL, MACHINE_WHOLE_CPUSET);
        struct cpu_list *cpus = allocated(ARENA_NEW(&invocation->arena, struct cpu_list, 1));
        or_die(idset_to_list(&invocation->arena, &machine->allowed, cpus));
        request->plan.cpus = cpus;
        machine_free(machine);
    }
}

static int run_collected(struct invocation *invocation)
{
    struct run_request request = invocation_request(invocation, 0);
    struct cw_result *result = allocated(result_new());
    struct launch_outcome outcome;
    invocation_measure(invocation, &request, result, &outcome);
    /* A launcher that ends the job because of another rank gives us a moment to report. */
    signal(SIGTERM, SIG_IGN);
    if (result->run_count && courier_send(address, result) < 0) {
        say_error("%s", cw_last_error());
        outcome.status = outcome.status ? outcome.status : EXIT_OWN_FAILURE;
    }
    result_free(result);
    invocation_release(&request);
    return outcome.status;
}

/* If this rank dies without a result, an earlier job's file must not be taken for it. */
static int drop_older_file(struct observer *self, struct progress *progress)
{
    (void)progress;
    struct output output = invocation_output(self->context);
    if (output.path && output_format_of(output.path) == FORMAT_JSON)
        unlink(output.path);
    return 0;
}

static void prepare(struct invocation *invocation)
{
    static struct observer dropper = {.starting = drop_older_file};
    if (rank_has_peers(job_member()) && !invocation->run.interval_ns) {
        dropper.context = invocation;
        dropper.next = invocation->observers;
        invocation->observers = &dropper;
    }
    rank_prepare(&invocation->placement.ranks, invocation->words);
    if (rank_has_peers(job_member()) && invocation->run.separate)
        die_usage("a rank can run its program only once; leave out --separate");
}

static bool chosen(const struct invocation *invocation)
{
    return address || ranks_want_launcher(&invocation->placement.ranks);
}

static int run(struct invocation *invocation)
{
    return address ? run_collected(invocation) : run_front_end(invocation);
}

const struct feature mpi_feature = {
    .options = {.specs = specs, .values = &address},
    .prepare = prepare,
    .chosen = chosen,
    .run = run,
};
