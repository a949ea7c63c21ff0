#include "run/mode.h"

#include <stdlib.h>

#include "cli/message.h"
#include "report/prometheus.h"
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

/* A new log that cannot be had is no reason to lose the timeline. */
static int reopen_live(struct observer *self, struct progress *progress)
{
    struct live_report *live = self->context;
    if (!live->file.has_begun)
        return 0;
    int is_empty = live_output_reopen(&live->file);
    if (is_empty >= 0)
        return timeline_move(&live->timeline, live->file.stream, is_empty, progress->run);
    say_error("%s; the timeline goes on in the old file", cw_last_error());
    return 0;
}

/* If the stream has failed, the totals still reach stderr. */
static bool end_live(struct live_report *live, const struct output *output,
                     const struct cw_result *result)
{
    const struct run *run = result->runs[0];
    report_survive_failed_writes();
    if (output->format == FORMAT_LINE_PROTOCOL || (output->format == FORMAT_CSV && output->path))
        report_say_warnings(result);
    int written = start_live(live, run);
    if (written >= 0)
        written = timeline_end(&live->timeline, result);
    int closed = live_output_close(&live->file);
    if (written >= 0 && closed >= 0)
        return true;
    report_rescue(output->format, &(struct ruled_result){.result = result},
                  written < 0 ? written : closed);
    return false;
}

/* The timeline grows in its file, and a page is written whole but holds its file meanwhile. */
static bool run_logged(struct invocation *invocation, struct run_request request,
                       const struct output *output, struct cw_result *result,
                       struct launch_outcome *outcome)
{
    struct live_report live = {0};
    struct observer streamer = {
        .next = request.observers, .context = &live, .interval = add_live, .reopen = reopen_live};
    if (request.interval_ns)
        or_die(live_output_claim(&live.file, output));
    bool streams = request.interval_ns &&
                   output->format & (FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON | FORMAT_LINE_PROTOCOL);
    if (streams) {
        request.observers = &streamer;
        request.keep_intervals = false;
    }
    invocation_measure(invocation, &request, result, outcome);
    bool delivered = true;
    if (streams && result->run_count) {
        delivered = end_live(&live, output, result);
    } else {
        live_output_close(&live.file);
        if (result->run_count)
            delivered = report_deliver(output, &(struct ruled_result){.result = result});
    }
    timeline_close(&live.timeline);
    return delivered;
}

/* A file for Prometheus, which is replaced after each interval. */
struct kept_file {
    const struct output *output;
    struct draft *draft;
    struct board board;
    int error; /* of the latest write */
};

static int write_board(FILE *stream, enum output_format format, const void *board)
{
    (void)format;
    return prometheus_write(stream, board, 1);
}

/* The counters go on while the disk is full, so a later write makes up for those that failed. */
static int replace_kept(struct observer *self, struct progress *progress)
{
    struct kept_file *kept = self->context;
    if (progress->paused)
        board_pause(&kept->board);
    int error = output_rewrite(kept->output, &kept->draft, write_board, &kept->board);
    if (error < 0 && !kept->error)
        say_error("%s; trying again after each interval", cw_last_error());
    kept->error = error;
    return 0;
}

static int update_kept(struct observer *self, struct progress *progress,
                       const struct section *interval)
{
    struct kept_file *kept = self->context;
    if (!kept->board.run)
        TRY(board_open(&kept->board, progress->run));
    TRY(board_take(&kept->board, interval));
    return replace_kept(self, progress);
}

static bool run_kept(struct invocation *invocation, struct run_request request,
                     const struct output *output, struct cw_result *result,
                     struct launch_outcome *outcome)
{
    struct kept_file kept = {.output = output};
    struct observer keeper = {request.observers, &kept, .switched = replace_kept,
                              .interval = update_kept};
    request.observers = &keeper;
    request.keep_intervals = false;
    invocation_measure(invocation, &request, result, outcome);
    bool is_there = kept.board.scope_count && !kept.error;
    board_close(&kept.board);
    free(kept.draft);
    if (is_there)
        report_say_warnings(result);
    return is_there || !result->run_count ||
           report_deliver(output, &(struct ruled_result){.result = result});
}

int run_mode(struct invocation *invocation)
{
    const struct run_options *options = &invocation->run;
    if (!invocation->word_count && !options->pid && !options->duration_ns &&
        !run_options_watch_node(options))
        die_usage("name a program to measure, or use -S, --pid, --system or --cgroup");
    struct output output = invocation_output(invocation);
    struct run_request request = invocation_request(invocation, 0);
    struct cw_result *result = allocated(result_new());
    struct launch_outcome outcome;
    bool is_kept = request.interval_ns && output.format == FORMAT_PROMETHEUS;
    bool delivered =
        (is_kept ? run_kept : run_logged)(invocation, request, &output, result, &outcome);
    result_free(result);
    invocation_release(&request);
    return delivered || outcome.status ? outcome.status : EXIT_OWN_FAILURE;
}
