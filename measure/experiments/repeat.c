/* -r and --scaling. */
#include <stdlib.h>

#include "analysis/failure.h"
#include "cli/message.h"
#include "experiments/experiments.h"
#include "report/report.h"
#include "report/words.h"
#include "support/job.h"

struct campaign {
    struct invocation *invocation;
    struct cw_result *result;
    struct launch_outcome outcome;
    unsigned repeats;
};

static bool repeat(struct campaign *campaign, const struct run_request *request, unsigned step)
{
    struct cw_result *result = campaign->result;
    for (unsigned number = 0; number < campaign->repeats; number++) {
        size_t first = result->run_count;
        bool went_well =
            invocation_measure(campaign->invocation, request, result, &campaign->outcome);
        for (size_t i = first; i < result->run_count; i++) {
            result->runs[i]->repeat = number;
            result->runs[i]->step = step;
        }
        if (!went_well && first) {
            /* A run that broke off is no sample, and would drag the medians with it. */
            result->run_count = first;
            const struct notice notice = {
                NOTICE_RUN_LEFT_OUT,
                true,
                step ? "Run {run} on {cpus} CPUs ended with status {status} or was interrupted. It "
                       "is left out, and no more were made."
                     : "Run {run} ended with status {status} or was interrupted. It is left out, "
                       "and no more were made.",
                {{"run", .number = number + 1},
                 {"status", .number = campaign->outcome.status},
                 {step ? "cpus" : NULL, .number = step}}};
            or_die(run_add_notice(result, result->runs[first - 1], &notice));
        }
        if (!went_well)
            return false;
    }
    return true;
}

static void sweep(struct campaign *campaign, const struct run_request *whole)
{
    struct arena *arena = &campaign->invocation->arena;
    size_t variable_count = 0;
    while (whole->variables && whole->variables[variable_count])
        variable_count++;
    const char **variables = allocated(ARENA_NEW(arena, const char *, variable_count + 2));
    for (size_t i = 0; i < variable_count; i++)
        variables[i] = whole->variables[i];

    struct placement placement = *whole->placement;
    struct run_request request = *whole;
    request.placement = &placement;
    request.variables = variables;
    for (unsigned step = 1; step <= whole->placement->cpus.count; step++) {
        placement.cpus.count = step;
        placement.expression =
            step == whole->placement->cpus.count ? whole->placement->expression : NULL;
        /* An inherited setting would make every step run the same number of threads. */
        variables[variable_count] = format_text(arena, "OMP_NUM_THREADS=%u", step);
        say_detail("running on %u of %zu CPUs", step, whole->placement->cpus.count);
        if (!repeat(campaign, &request, step))
            return;
    }
}

int measure_series(struct invocation *invocation, unsigned repeats, bool scaling,
                   const struct rules *rules)
{
    if (rank_has_peers(job_member()) && (repeats > 1 || scaling))
        die_usage("a rank can run its program only once; repeat the whole job instead");
    struct output output = invocation_output(invocation);
    struct run_request request = invocation_request(invocation, 0);
    struct campaign campaign = {invocation, allocated(result_new()), .repeats = repeats};
    if (scaling || repeats > 1)
        invocation_keep_input(invocation);
    if (scaling)
        sweep(&campaign, &request);
    else
        repeat(&campaign, &request, 0);
    int status = campaign.outcome.status;
    if (campaign.result->run_count) {
        struct ruled_result ruled = rules_on_result(&invocation->arena, rules, campaign.result);
        bool delivered = report_deliver(&output, &ruled);
        bool broken = rulings_say(&ruled.rulings, &output);
        status = status ? status : !delivered ? EXIT_OWN_FAILURE : broken ? EXIT_FAILURE : 0;
    }
    result_free(campaign.result);
    invocation_release(&request);
    return status;
}
