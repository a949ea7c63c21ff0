#include "invocation.h"

#include <string.h>

#include "analysis/failure.h"
#include "cli/load_machine.h"
#include "cli/message.h"
#include "experiments/inputs.h"
#include "machine/expression.h"
#include "mpi/mpi.h"
#include "report/announce.h"
#include "report/report.h"

enum { SHORTEST_PERIOD_NS = 1000000 };

static bool places_anything(const struct placement_options *options)
{
    return options->memory || options->skip || options->interleave || options->bind ||
           options->sweep || options->set_only || options->per_thread || options->per_process ||
           options->audit;
}

static void check_options(const struct invocation *invocation)
{
    const struct run_options *run = &invocation->run;
    if (invocation->common.input)
        die_usage("a saved machine cannot be measured; --explain shows the plan for it");
    if (invocation->word_count && (run->pid || run->duration_ns))
        die_usage("%s runs no program; leave out one of the two", run->pid ? "--pid" : "-S");
    if (!invocation->word_count && run->pid && run->pinned_cpus)
        die_usage("--pid cannot pin a running process; -c chooses the CPUs to count on");
    if ((run->pid || run->duration_ns ||
         (run_options_watch_node(run) && !invocation->word_count)) &&
        places_anything(&invocation->placement))
        die_usage("the placement options need a program to start");
    if ((run->turn_ns && run->turn_ns < SHORTEST_PERIOD_NS) ||
        (run->interval_ns && run->interval_ns < SHORTEST_PERIOD_NS))
        die_usage("-t and -T take 1ms or more");
    if (run->per_cpu && run->cgroups.count && !run->system)
        die_usage("a cgroup is counted as a whole; with --system, --per-cpu gives the node's CPUs");
    if (run->separate && !invocation->word_count && !run->duration_ns)
        die_usage("--separate needs a program, or -S");
}

/* A page draws the caches, also one that is made later from stored results. */
static unsigned output_needs(const struct common_options *options)
{
    const char *path = options->output;
    bool is_kept =
        options->json ||
        (path && (names_a_folder(path) || output_format_of(path) & (FORMAT_JSON | FORMAT_HTML)));
    return is_kept ? MACHINE_CACHES : 0;
}

void invocation_append_observer(struct invocation *invocation, struct observer *observer)
{
    struct observer **last = &invocation->observers;
    while (*last)
        last = &(*last)->next;
    *last = observer;
}

struct run_request invocation_request(struct invocation *invocation, unsigned machine_flags)
{
    const struct run_options *run = &invocation->run;
    check_options(invocation);
    /* With no program to pin, -C means what -c does. */
    bool nothing_to_pin =
        run->duration_ns || (run_options_watch_node(run) && !invocation->word_count);
    const char *counted = nothing_to_pin && run->pinned_cpus ? run->pinned_cpus : run->counted_cpus;
    if (nothing_to_pin)
        invocation->placement.cpus = NULL;
    machine_flags |=
        placement_options_needs(&invocation->placement) | output_needs(&invocation->common);
    struct cw_machine *machine =
        load_machine(NULL, machine_flags | (counted ? expression_needs(counted) : 0));
    struct placement placement =
        placement_options_resolve(&invocation->arena, &invocation->placement, machine);
    struct run_request request = {
        .machine = machine,
        .plan = {.groups = run->groups.items,
                 .group_count = run->groups.count,
                 .kernel = run->kernel},
        .command = invocation->word_count ? invocation->words : NULL,
        .placement = allocated(arena_copy(&invocation->arena, &placement, 1, sizeof placement)),
        .pid = (pid_t)run->pid,
        .duration_ns = run->duration_ns,
        .expression = counted,
        .system = run->system,
        .cgroups = run->cgroups.items,
        .cgroup_count = run->cgroups.count,
        .rows = run->per_cpu  ? ROWS_PER_CPU
                : run->totals ? ROWS_TOTALS
                              : ROWS_AFFORDABLE,
        .boxes = run->boxes,
        .strict = run->strict,
        .rotation_ns = run->turn_ns,
        .interval_ns = run->interval_ns,
        .keep_intervals = true,
        .paused = run->paused,
        .delay_ns = run->delay_ns,
        .control = run->control,
        .observers = invocation->observers,
    };
    if (counted)
        or_die(expression_resolve(machine, &invocation->arena, counted, &request.cpus));
    rank_share_units(invocation, &request);
    or_die(catalog_load(machine, &request.catalog));
    or_die(catalog_use_tables(request.catalog, run->tables));
    return request;
}

void invocation_release(struct run_request *request)
{
    catalog_free(request->catalog);
    machine_free((struct cw_machine *)request->machine);
}

struct output invocation_output(struct invocation *invocation)
{
    bool wants_lines = invocation->run.line_protocol;
    struct output output = common_options_output(
        &invocation->arena, &invocation->common,
        wants_lines && !invocation->word_count ? stdout : stderr, RESULT_FORMATS);
    if (wants_lines && output.path && output_format_of(output.path) & ~FORMAT_LINE_PROTOCOL)
        die_usage("--line-protocol does not go with the suffix of %s; drop one of them",
                  output.path);
    if (wants_lines)
        output.format = FORMAT_LINE_PROTOCOL;
    if (output.format == FORMAT_FOLDED && !invocation->takes_stacks)
        die_usage("a .folded file holds call stacks; add --stacks");
    return output;
}

static int announce(struct observer *self, struct progress *progress)
{
    (void)self;
    const struct run *run = progress->run;
    say_detail("counting %s", run->counted);
    announce_gaps(run->groups, run->group_count);
    return 0;
}

void invocation_keep_input(struct invocation *invocation)
{
    if (!invocation->inputs && invocation->word_count)
        invocation->inputs = inputs_find(&invocation->arena, invocation->words);
}

/* A program may catch the signal, leave its work undone and still end with 0. */
static void note_interruption(struct cw_result *result, struct run *run,
                              const struct launch_outcome *outcome)
{
    const struct notice notice = {
        NOTICE_INTERRUPTED,
        true,
        "The run was interrupted by signal {signal}, so the program may not have finished.",
        {{"signal", .number = outcome->passed_signal}}};
    if (run->command && outcome->passed_signal && !outcome->signal)
        or_die(run_add_notice(result, run, &notice));
}

static bool run_once(struct invocation *invocation, const struct run_request *request,
                     bool announces, struct cw_result *result, struct launch_outcome *outcome)
{
    struct observer announcer = {.next = request->observers, .starting = announce};
    struct run_request once = *request;
    if (announces)
        once.observers = &announcer;
    if (invocation->inputs && inputs_start(invocation->inputs) < 0) {
        say_error("%s", cw_last_error());
        *outcome = (struct launch_outcome){.status = EXIT_OWN_FAILURE};
        return false;
    }
    struct run *run = NULL;
    if (engine_run(&once, result, outcome) < 0)
        say_error("%s", cw_last_error());
    else
        note_interruption(result, run = result->runs[result->run_count - 1], outcome);
    if (invocation->inputs)
        or_die(inputs_stop(invocation->inputs, result, run));
    return run && !outcome->status && !outcome->passed_signal;
}

/* The last run's groups and sections become part of the one before. */
static void join_last_runs(struct cw_result *result)
{
    const struct run *last = result->runs[--result->run_count];
    struct run *run = result->runs[result->run_count - 1];
    or_die(run_take_groups(result, run, last));
    for (size_t i = 0; i < last->notice_count; i++) {
        const char *text = allocated(notice_text(&result->arena, &last->notices[i]));
        bool known = false;
        for (size_t j = 0; j < run->notice_count; j++)
            known |= strcmp(allocated(notice_text(&result->arena, &run->notices[j])), text) == 0;
        if (!known)
            or_die(run_add_notice(result, run, &last->notices[i]));
    }
    run->seconds += last->seconds;
    run->exit_status = last->exit_status;
    run->signal = last->signal;
}

static bool run_each_group(struct invocation *invocation, const struct run_request *request,
                           bool announces, struct cw_result *result, struct launch_outcome *outcome)
{
    if (engine_check(request) < 0)
        die_of_last_error();
    invocation_keep_input(invocation);
    size_t first = result->run_count, done = 0;
    bool going = true;
    while (going && done < request->plan.group_count) {
        struct run_request single = *request;
        single.plan.groups += done;
        single.plan.group_count = 1;
        size_t before = result->run_count;
        going = run_once(invocation, &single, announces, result, outcome);
        done += result->run_count - before;
        if (result->run_count > first + 1)
            join_last_runs(result);
    }
    struct notice notice = {"groups-run-apart",
                            false,
                            "Each of the {groups} groups had a run of its own.",
                            {{"groups", .number = (double)request->plan.group_count},
                             {"measured", .number = (double)done}}};
    if (done < request->plan.group_count) {
        notice.code = NOTICE_GROUPS_LEFT_OUT;
        notice.is_warning = true;
        notice.pattern = "Only {measured} of {groups} groups were measured, since a run failed or "
                         "was interrupted.";
    }
    if (done)
        or_die(run_add_notice(result, result->runs[first], &notice));
    return going;
}

bool invocation_measure(struct invocation *invocation, const struct run_request *request,
                        struct cw_result *result, struct launch_outcome *outcome)
{
    bool announces = !invocation->announced;
    invocation->announced = true;
    if (invocation->run.separate && request->plan.group_count > 1)
        return run_each_group(invocation, request, announces, result, outcome);
    return run_once(invocation, request, announces, result, outcome);
}
