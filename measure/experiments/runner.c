#include "experiments/runner.h"

#include <stdlib.h>

#include "analysis/failure.h"
#include "analysis/repeats.h"
#include "cli/message.h"
#include "experiments/interruption.h"
#include "experiments/progress_line.h"
#include "launch/ending.h"
#include "mpi/mpi.h"
#include "report/report.h"
#include "support/clock.h"
#include "support/job.h"
#include "support/text.h"

struct runner {
    struct invocation *invocation;
    struct experiment *experiment;
    struct cw_result *result;
    struct run_request common;    /* has the machine, if any variant runs without a launcher */
    struct run_request *requests; /* for each of those */
    struct progress_line line;
    unsigned short random[3];
    size_t done; /* starts that were measured */
    int status;
};

struct variant variant_of_invocation(const struct invocation *invocation, const char *prepare)
{
    return (struct variant){.words = invocation->word_count ? invocation->words : NULL,
                            .placement = invocation->placement,
                            .prepare = prepare};
}

static bool is_job(const struct variant *variant)
{
    return ranks_want_launcher(&variant->placement.ranks);
}

/* What there is to say of the command line's placement has been said, and is not repeated. */
static struct run_request request_for(struct runner *runner, const struct variant *variant)
{
    struct run_request request = runner->common;
    struct texts variables = {0};
    for (size_t i = 0; i < variant->variables.count; i++)
        texts_add(&variables, variant->variables.items[i]);
    APPEND(variables.items, variables.count);
    request.variables = variables.items;
    request.command = variant->words;
    if (!variant->words || runner->experiment->variant_count == 1)
        return request;
    struct voice usual = voice;
    voice.quiet = true;
    struct placement *placement = NEW(struct placement, 1);
    *placement = placement_options_resolve(&lasting, &variant->placement, request.machine);
    voice = usual;
    placement->quiet = voice.quiet;
    request.placement = placement;
    return request;
}

static void set_up(struct runner *runner)
{
    struct invocation *invocation = runner->invocation;
    const struct experiment *experiment = runner->experiment;
    const struct variant *variants = experiment->variants;
    size_t count = experiment->variant_count;
    size_t rounds = (size_t)experiment->repeats + experiment->warmups;
    if (count * rounds > 1 && rank_has_peers(job_member()))
        die_usage("a rank can run its program only once; repeat the whole job instead, with --np");
    if (count * rounds > 1)
        invocation_keep_input(invocation);
    unsigned needs = 0;
    for (size_t i = 0; i < count; i++)
        needs |= placement_options_needs(&variants[i].placement);
    runner->requests = NEW(struct run_request, count);
    for (size_t i = 0; i < count; i++) {
        if (is_job(&variants[i])) {
            front_end_check(invocation, &(struct job_start){variants[i].words,
                                                            .placement = &variants[i].placement});
            continue;
        }
        if (!runner->common.machine) {
            struct placement_options typed = invocation->placement;
            invocation->placement = variants[i].placement;
            runner->common = invocation_request(invocation, needs);
            invocation->placement = typed;
        }
        runner->requests[i] = request_for(runner, &variants[i]);
    }
    runner->line = progress_line_new(count, rounds);
    uint64_t seed = clock_now_ns();
    memcpy(runner->random, &seed, sizeof runner->random);
}

/* The command reads no input, since that is the program's. */
static int prepare(const char *command)
{
    static const struct placement nowhere;
    char *words[] = {"/bin/sh", "-c", (char *)PHRASE("exec </dev/null; %s", command), NULL};
    struct launch *launch;
    struct launch_outcome outcome = {0};
    int result = launch_prepare(&(struct launch_request){words, .placement = &nowhere}, &launch);
    if (result >= 0)
        result = launch_release(launch, &outcome);
    if (result >= 0)
        result = launch_wait(launch, 0, -1, &outcome);
    launch_free(launch);
    if (result < 0)
        say_error("cannot run --prepare: %s", cw_last_error());
    else if (outcome.status && !ending_request())
        say_error("--prepare '%s' ended with status %d; if that is no failure, add '|| true'",
                  (char *)allocated(text_printable(&lasting, command)), outcome.status);
    return result < 0 || outcome.status ? EXIT_OWN_FAILURE : 0;
}

/* Adds the runs of one start to `runs`. False if it failed or was interrupted. */
static bool start(struct runner *runner, size_t index, struct cw_result *runs, int *status)
{
    const struct variant *variant = &runner->experiment->variants[index];
    if (is_job(variant)) {
        const struct job_start job = {variant->words, &variant->placement, variant->variables};
        *status = front_end_gather(runner->invocation, &job, runs);
        return !*status && !ending_request();
    }
    struct launch_outcome outcome;
    bool went_well =
        invocation_measure(runner->invocation, &runner->requests[index], runs, &outcome);
    *status = outcome.status;
    return went_well;
}

static void keep(struct runner *runner, size_t index, unsigned repeat, struct cw_result *runs)
{
    const struct variant *variant = &runner->experiment->variants[index];
    for (size_t i = 0; i < runs->run_count; i++) {
        struct run *run = runs->runs[i];
        run->repeat = repeat;
        run->step = variant->step;
        run->pin_command = variant->pin_command;
        run->purpose = variant->purpose;
        run->is_compared = runner->experiment->is_comparison;
        /* Steps and placements are compared by their time, which a user's group may leave out. */
        for (size_t j = 0; (variant->step || variant->pin_command) && j < run->group_count; j++)
            or_die(group_add_runtime(&runs->arena, &run->groups[j]));
        if (variant->label) {
            run->variant = (unsigned)index + 1;
            run->variant_label = allocated(text_printable(&runs->arena, variant->label));
        }
    }
    or_die(result_take_runs(runner->result, runs));
}

/* A notice goes with the last run of its variant, so that no other variant counts as failed. */
static void add_notice(struct runner *runner, size_t index, const struct notice *notice)
{
    struct cw_result *result = runner->result;
    size_t last = result->run_count - 1;
    for (size_t i = 0; i < result->run_count; i++)
        if (result->runs[i]->variant == index + 1)
            last = i;
    or_die(run_add_notice(result, result->runs[last], notice));
}

static void note_left_out(struct runner *runner, size_t index, unsigned repeat, int status)
{
    const struct variant *variant = &runner->experiment->variants[index];
    const char *which = variant->label    ? " of {variant}"
                        : !variant->step  ? ""
                        : is_job(variant) ? " on {ranks} ranks"
                                          : " on {cpus} CPUs";
    struct notice notice = {
        NOTICE_RUN_LEFT_OUT,
        true,
        PHRASE("Run {run}%s ended with status {status} or was interrupted. It is left out, and no "
               "more were made.",
               which),
        {{"run", .number = repeat + 1}, {"status", .number = status}}};
    if (variant->label)
        notice.figures[2] = (struct figure){"variant", .word = variant->label};
    else if (variant->step)
        notice.figures[2] =
            (struct figure){is_job(variant) ? "ranks" : "cpus", .number = variant->step};
    add_notice(runner, index, &notice);
}

static void note_interruption(struct runner *runner, size_t index)
{
    const struct experiment *experiment = runner->experiment;
    const struct notice notice = {
        NOTICE_RUN_LEFT_OUT,
        true,
        "The experiment was interrupted after {done} of {planned} runs.",
        {{"done", .number = (double)runner->done},
         {"planned", .number = (double)experiment->repeats * (double)experiment->variant_count}}};
    runner->status = 128 + ending_request();
    if (runner->result->run_count)
        add_notice(runner, index, &notice);
    else
        say_error("interrupted before any run was measured");
}

/* False if the experiment ends here. */
static bool take_turn(struct runner *runner, size_t index, size_t round)
{
    const struct experiment *experiment = runner->experiment;
    struct variant *variant = &experiment->variants[index];
    bool is_warmup = round < experiment->warmups;
    unsigned repeat = is_warmup ? 0 : (unsigned)(round - experiment->warmups);
    if (variant->label || variant->step)
        say_detail("running %s",
                   variant->label ? variant->label : PHRASE("step %u", variant->step));
    struct cw_result runs = {0};
    progress_line_start(&runner->line, is_warmup);
    int status = variant->prepare && !ending_request() ? prepare(variant->prepare) : 0;
    bool is_prepared = !status && !ending_request();
    bool went_well = is_prepared && start(runner, index, &runs, &status);
    progress_line_stop(&runner->line, index, !went_well);
    bool cannot_start = !is_prepared || status == EXIT_CANNOT_RUN || status == EXIT_NOT_FOUND;
    bool goes_on =
        went_well || (experiment->outlasts_failures && !ending_request() && !cannot_start);

    /* A run that broke off is no sample, and would drag the medians with it. */
    if (went_well && !is_warmup) {
        keep(runner, index, repeat, &runs);
        runner->done++;
    } else if (!went_well) {
        variant->status = status;
        variant->has_dropped_out = goes_on;
        runner->status = goes_on ? 0 : status;
        if (ending_request() && (is_warmup || !runs.run_count || runner->done))
            note_interruption(runner, index);
        else if (goes_on)
            say_error("%s ended with status %d, and is left out", variant->label, status);
        else if (runner->result->run_count)
            note_left_out(runner, index, repeat, status);
        else if (!is_warmup)
            keep(runner, index, repeat, &runs);
        else if (runs.run_count)
            say_error("a warm-up run%s ended with status %d",
                      variant->label ? PHRASE(" of %s", variant->label) : "", status);
    }
    if (!went_well && is_prepared && !is_warmup && !runner->done && experiment->is_comparison &&
        !ending_request())
        say_error("side %s ended with status %d, so nothing is compared", variant->label, status);
    arena_release(&runs.arena);
    return goes_on;
}

static void run_rounds(struct runner *runner)
{
    const struct experiment *experiment = runner->experiment;
    size_t count = experiment->variant_count, *order = NEW(size_t, count);
    for (size_t round = 0; round < (size_t)experiment->warmups + experiment->repeats; round++) {
        for (size_t i = 0; i < count; i++) {
            size_t place = experiment->keeps_order ? i : (size_t)nrand48(runner->random) % (i + 1);
            order[i] = order[place];
            order[place] = i;
        }
        for (size_t i = 0; i < count; i++)
            if (!experiment->variants[order[i]].status && !take_turn(runner, order[i], round))
                return;
    }
    if (!runner->done)
        runner->status = experiment->variants[0].status;
}

static void sort_runs(struct cw_result *result)
{
    struct arena scratch = {0};
    struct result_list variants;
    or_die(result_split_variants(&scratch, result, &variants));
    for (size_t i = 0, sorted = 0; i < variants.count; i++)
        for (size_t j = 0; j < variants.items[i].run_count; j++)
            result->runs[sorted++] = variants.items[i].runs[j];
    arena_release(&scratch);
}

struct cw_result *experiment_run(struct invocation *invocation, struct experiment *experiment,
                                 int *status)
{
    struct runner runner = {invocation, experiment, .result = allocated(result_new())};
    set_up(&runner);
    if (invocation->placement.ranks.dry_run)
        exit(finish_stdout(EXIT_SUCCESS));
    interruption_defer();
    run_rounds(&runner);
    if (runner.common.machine)
        invocation_release(&runner.common);
    sort_runs(runner.result);
    *status = runner.status;
    return runner.result;
}

int experiment_report(struct invocation *invocation, const struct experiment *experiment,
                      const struct output *output, const struct cw_result *result, int status)
{
    if (result->run_count) {
        struct ruled_result ruled = rules_on_result(&invocation->arena, &experiment->rules, result);
        bool delivered = report_deliver(output, &ruled);
        bool broken = rulings_say(&ruled.rulings, output);
        status = status ? status : !delivered ? EXIT_OWN_FAILURE : broken ? EXIT_FAILURE : 0;
    }
    return status;
}

int experiment_measure(struct invocation *invocation, struct experiment *experiment)
{
    struct output output = invocation_output(invocation);
    if (experiment->is_comparison && !(output.format & COMPARISON_FORMATS))
        die_usage("a comparison cannot be written as %s; try .html", output_suffix(output.format));
    int status;
    struct cw_result *result = experiment_run(invocation, experiment, &status);
    status = experiment_report(invocation, experiment, &output, result, status);
    result_free(result);
    return status;
}
