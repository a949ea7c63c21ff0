/* The entry of pin-module.so, which serves -p, --audit, --pid and placements that need hwloc. */
#include <corewise/base.h>

#include "cli/audit_view.h"
#include "cli/load_machine.h"
#include "launch/audit_csv.h"
#include "launch/audit_json.h"
#include "launch/ending.h"
#include "launch/launch.h"
#include "request.h"
#include "results/csv.h"
#include "running.h"
#include "support/job.h"
#include "support/json.h"

/* In a job each rank writes its own, so it says whose it is. */
static json_t *audit_with_rank(const struct audit *audit)
{
    json_t *json = audit_to_json(audit);
    if (job_rank() < 0)
        return json;
    json = with_member(json, "host", json_string(allocated(job_host(&lasting))));
    return with_member(json, "rank", json_integer(job_rank()));
}

static int write_audit(FILE *stream, enum output_format format, const void *audit)
{
    if (format == FORMAT_JSON)
        return dump_document(stream, audit_with_rank(audit), JSON_INDENT(2));
    if (format == FORMAT_CSV) {
        result_csv_header(stream);
        return audit_write_csv(stream, audit, allocated(job_host(&lasting)), job_rank());
    }
    audit_print(stream, audit);
    return 0;
}

/* False if the audit did not get to where it was wanted. */
static bool report(struct launch *launch, const struct output *output)
{
    /* In one piece, so that the ranks of a job do not cut into each other's tables. */
    static char buffer[1 << 16];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    struct audit *audit = NULL;
    if (launch_audit(launch, &lasting, &audit) == 0 &&
        output_write(output, write_audit, audit) == 0)
        return true;
    say_error("%s", cw_last_error());
    if (audit && output->path)
        write_audit(stderr, output->format, audit);
    return false;
}

static int run_audited(const struct pin_request *request)
{
    static struct cw_machine *machine;
    struct output output =
        common_options_output(&lasting, &request->common, stderr, REPORT_FORMATS);
    machine = load_machine(NULL, request_needs(request));
    struct placement placement = resolve_request(request, machine);
    struct launch *launch;
    struct launch_outcome outcome;
    or_die(launch_prepare(
        &(struct launch_request){request->argv, &placement, machine, .keep_privilege = true},
        &launch));
    if (launch_release(launch, &outcome) < 0) {
        say_error("%s", cw_last_error());
    } else {
        or_die(launch_wait(launch, 0, -1, &outcome));
        if (!report(launch, &output) && outcome.status == 0)
            outcome.status = EXIT_OWN_FAILURE;
    }
    launch_free(launch);
    return ending_pass_on(outcome.status);
}

/* No program of ours runs, so the audit goes to stdout. */
static int serve_running_process(const struct pin_request *request)
{
    static struct cw_machine *machine;
    struct output output =
        common_options_output(&lasting, &request->common, stdout, REPORT_FORMATS);
    pid_t process = running_find(request->pid);
    struct placement_options options = request->placement;
    options.ranks.no_share = options.is_running = true;
    machine = load_machine(NULL, placement_options_needs(&options));
    struct placement placement = placement_options_resolve(&lasting, &options, machine);
    if (placement.cpus.count)
        running_place(process, &placement);
    if (placement.audit)
        or_die(output_write(&output, write_audit, running_audit(process, machine, &placement)));
    return finish_stdout(EXIT_SUCCESS);
}

int pin_module_main(const struct pin_request *request)
{
    voice = request->voice;
    if (request->pid)
        return serve_running_process(request);
    if (request->rank_command.count) {
        const struct placement_options *options = &request->placement;
        const struct cw_machine *here = load_machine(NULL, placement_options_needs(options));
        become_launcher(request, ranks_capacity(&options->ranks, options->cpus, here));
    }
    if (request->print)
        return print_listing(request);
    if (request->placement.audit)
        return run_audited(request);
    static struct cw_machine *machine;
    machine = load_machine(NULL, request_needs(request));
    struct placement placement = resolve_request(request, machine);
    become_program(request, &placement);
}
