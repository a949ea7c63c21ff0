#include "run/mode.h"

#include "cli/message.h"
#include "report/report.h"
#include "report/timeline.h"

struct live_report {
    struct live_output file;
    struct live_timeline timeline;
};

/* The file begins only when there is something to write, so that a typo spares an older one. */
static int start_live(struct live_report *live, const struct run *run)
{
    if (live->file.has_begun)
        return 0;
    TRY(live_output_begin(&live->file));
    return timeline_start(&live->timeline, live->file.stream, live->file.output->format, run);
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
    int written = start_live(live, run);
    if (written >= 0)
        written = timeline_end(&live->timeline, result);
    int closed = live_output_close(&live->file);
    if (written >= 0 && closed >= 0)
        return true;
    report_rescue(live->file.output->format, &(struct ruled_result){.result = result},
                  written < 0 ? written : closed);
    return false;
}

int run_mode(struct invocation *invocation)
{
    const struct run_options *options = &invocation->run;
    if (!invocation->word_count && !options->pid && !options->duration_ns && !options->system)
        die_usage("name a program to measure, or use -S, --pid or --system");
    struct output output = invocation_output(invocation);
    struct run_request request = invocation_request(invocation, 0);

    struct live_report live = {0};
    struct observer streamer = {.next = request.observers, .context = &live, .interval = add_live};
    if (request.interval_ns)
        or_die(live_output_claim(&live.file, &output));
    if (request.interval_ns && output.format & (FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON)) {
        request.observers = &streamer;
        request.keep_intervals = false;
    }

    struct cw_result *result = allocated(result_new());
    struct launch_outcome outcome;
    invocation_measure(invocation, &request, result, &outcome);
    bool delivered = true;
    if (!request.keep_intervals && result->run_count) {
        delivered = end_live(&live, result);
    } else {
        /* A page is written whole, and only held its file against other timelines. */
        live_output_close(&live.file);
        if (result->run_count)
            delivered = report_deliver(&output, &(struct ruled_result){.result = result});
    }
    arena_release(&live.timeline.arena);
    result_free(result);
    invocation_release(&request);
    return delivered || outcome.status ? outcome.status : EXIT_OWN_FAILURE;
}
