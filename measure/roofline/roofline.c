#include "roofline/roofline.h"

#include <string.h>

#include "cli/load_machine.h"
#include "cli/message.h"
#include "report/report.h"
#include "roofline/ceilings.h"

static bool asked;

static const struct option_spec specs[] = {
    {.name = "roofline",
     .help = "measure peak FLOP/s and bandwidths, and place the run and, with -m, its regions "
             "under them; without a program, the peaks alone",
     .excludes = "input report compare verify doctor explain"},
    {0},
};

struct surveyed_cpus {
    const char *cpus;
    struct ceilings ceilings;
};

/* Repeats on the same CPUs share one measurement, also where other runs come between them. */
struct surveyor {
    struct surveyed_cpus *known;
    size_t known_count;
    struct ceilings ceilings; /* of the latest run */
};

static const struct cpu_list *chosen_cpus(const struct run_request *request)
{
    if (request->cpus.count)
        return &request->cpus;
    return request->placement && request->placement->cpus.count
               ? &request->placement->cpus
               : &machine_domain(request->machine, 'N', 0)->allowed;
}

static int survey(struct surveyor *surveyor, const struct run_request *request)
{
    struct idset set = {0};
    TRY(idset_add_list(&lasting, &set, chosen_cpus(request)));
    const char *cpus = allocated(idset_text(&lasting, &set));
    for (size_t i = 0; i < surveyor->known_count; i++) {
        if (strcmp(cpus, surveyor->known[i].cpus) == 0) {
            surveyor->ceilings = surveyor->known[i].ceilings;
            return 0;
        }
    }
    say_note("measuring the ceilings of CPU%s %s", idset_count(&set) == 1 ? "" : "s", cpus);
    struct cw_machine *machine = load_machine(NULL, MACHINE_CACHES);
    int result = ceilings_measure(&lasting, machine, &set, &surveyor->ceilings);
    machine_free(machine);
    TRY(result);
    return ARENA_PUSH(&lasting, surveyor->known, surveyor->known_count,
                      (struct surveyed_cpus){cpus, surveyor->ceilings});
}

static int before_run(struct observer *self, struct progress *progress)
{
    return survey(self->context, progress->request);
}

static int after_run(struct observer *self, struct progress *progress)
{
    const struct surveyor *surveyor = self->context;
    return ceilings_store(&surveyor->ceilings, progress->result, progress->run);
}

int roofline_add_ceilings(struct progress *progress)
{
    static struct surveyor surveyor;
    TRY(survey(&surveyor, progress->request));
    return ceilings_store(&surveyor.ceilings, progress->result, progress->run);
}

static void prepare(struct invocation *invocation)
{
    static const char *flops_and_traffic = "MEM_DP";
    const char *file = invocation->common.output;
    /* An SVG file shows the roofline, unless it is to have a flame graph. */
    if (!asked && (!file || output_format_of(file) != FORMAT_SVG || invocation->takes_stacks))
        return;
    if (!invocation->run.groups.count)
        invocation->run.groups = (struct texts){&flops_and_traffic, 1};
    static struct surveyor surveyor;
    static struct observer observer = {
        .context = &surveyor, .planned = before_run, .ended = after_run};
    observer.next = invocation->observers;
    invocation->observers = &observer;
}

static bool has_nothing_to_run(const struct invocation *invocation)
{
    const struct run_options *run = &invocation->run;
    return asked && !invocation->word_count && !run->pid && !run->duration_ns && !run->system;
}

static int report_ceilings(struct invocation *invocation)
{
    struct output output =
        common_options_output(&lasting, &invocation->common, stdout, RESULT_FORMATS);
    struct run_request request = invocation_request(invocation, MACHINE_CACHES);
    struct surveyor surveyor = {0};
    or_die(survey(&surveyor, &request));

    struct cw_result *result = allocated(result_new());
    struct run *run = allocated(result_add_run(result));
    or_die(run_describe(result, run, request.machine, catalog_cpu_name(request.catalog), NULL));
    run->cpus = *chosen_cpus(&request);
    run->pinned = true;
    or_die(ceilings_store(&surveyor.ceilings, result, run));
    bool delivered = report_deliver(&output, &(struct ruled_result){.result = result});
    result_free(result);
    invocation_release(&request);
    return finish_stdout(delivered ? 0 : EXIT_OWN_FAILURE);
}

const struct feature roofline_feature = {
    .options = {.title = "Roofline", .specs = specs, .values = &asked},
    .prepare = prepare,
    .chosen = has_nothing_to_run,
    .run = report_ceilings,
};
