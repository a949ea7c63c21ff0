#include "run/mode.h"

#include "cli/message.h"
#include "report/report.h"
#include "report/timeline.h"

struct live_report {
    const struct output *output;
    FILE *stream; /* NULL until there is something to write, so that a typo spares an older file */
    struct live_timeline timeline;
};

static int start_live(struct live_report *live, const struct run *run)
{
    if (live->stream)
        return 0;
    TRY(output_open_live(live->output, &live->stream));
    return timeline_start(&live->timeline, live->stream, live->output->format, run);
}

static int add_live(struct observer *self, struct progress *progress,
                    const struct section *interval)
{
    struct live_report *live = self->context;
    TRY(start_live(live, progress->run));
    return timeline_add(&live->timeline, progress->run, interval);
}

/* If the stream has failed, the totals still reach stderr. */
static bool end_live(struct live_report *live, const struct cw_result *result)
{
    const struct run *run = result->runs[0];
    report_survive_failed_writes();
    bool written = start_live(live, run) >= 0 && timeline_end(&live->timeline, result) >= 0;
    if (live->stream && output_close_live(live->output, live->stream) >= 0 && written)
        return true;
    say_error("%s", cw_last_error());
    report_write(stderr, live->output->format, &(struct ruled_result){.result = result});
    return false;
}

int run_mode(struct invocation *invocation)
{
    const struct run_options *options = &invocation->run;
    if (!invocation->word_count && !options->pid && !options->duration_ns && !options->system)
        die_usage("name a program to measure, or use -S, --pid or --system");
    struct output output = invocation_output(invocation);
    struct run_request request = invocation_request(invocation, 0);

    struct live_report live = {.output = &output};
    struct observer streamer = {.next = request.observers, .context = &live, .interval = add_live};
    if (request.interval_ns && output.format & (FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON)) {
        request.observers = &streamer;
        request.keep_intervals = false;
    }

    struct cw_result *result = allocated(result_new());
    struct launch_outcome outcome;
    invocation_measure(invocation, &request, result, &outcome);
    bool delivered =
        !result->run_count ||
        (request.keep_intervals ? report_deliver(&output, &(struct ruled_result){.result = result})
                                : end_live(&live, result));
    arena_release(&live.timeline.arena);
    result_free(result);
    invocation_release(&request);
    return delivered || outcome.status ? outcome.status : EXIT_OWN_FAILURE;
}
