/* A whole result as JSON: its runs, and what they amount to together, one section at a time. */
#include "analysis/advice.h"
#include "analysis/comparison_export.h"
#include "analysis/export.h"
#include "analysis/irregularities.h"
#include "analysis/merge.h"
#include "analysis/ranking.h"
#include "analysis/roofline.h"
#include "analysis/scaling.h"
#include "results/store.h"
#include "results/store_format.h"
#include "support/error.h"

static int write_host(FILE *stream, const struct topic *host)
{
    struct arena scratch = {0};
    struct sheet sheet;
    int outcome = sheet_by_rank(&scratch, host, &sheet);
    if (outcome >= 0)
        outcome = dump_members(stream, with_member(json_object(), host->rank_sections->run->host,
                                                   statistic_to_json(&sheet, STAT_TOTAL)));
    arena_release(&scratch);
    return outcome;
}

static int write_topic(struct arena *arena, struct json_list *list, const struct job *job,
                       const struct topic *topic)
{
    struct sheet sheet;
    struct topic *hosts;
    size_t host_count;
    TRY(sheet_in_bands(arena, topic, &sheet));
    TRY(topic_split_by_host(arena, job, topic, &hosts, &host_count));
    json_t *json = json_pack("{ss ss? so sf}", "group", topic->group, "region", topic->region,
                             "time", topic->is_interval ? json_real(topic->end_time) : json_null(),
                             "seconds", topic->seconds);
    for (enum statistic statistic = 0; statistic < STAT_COUNT; statistic++)
        json = with_member(json, statistic_name(statistic), statistic_to_json(&sheet, statistic));
    struct json_list item = list_add_nested(list);
    TRY(list_open_head(&item, json));
    fputs(",\"hosts\":{", item.stream);
    for (size_t i = 0; i < host_count; i++) {
        fputs(i ? "," : "", item.stream);
        TRY(write_host(item.stream, &hosts[i]));
    }
    fputs("}}", item.stream);
    return 0;
}

static int write_job(struct json_list *list, const struct job *job)
{
    TRY(list_open(list,
                  json_pack("{ss si ss? ss?}", "kind", "job", "rank_count", (int)job->rank_count,
                            "missing_ranks", job->missing, "failed_ranks", job->failed),
                  "sections"));
    for (size_t i = 0; i < job->topic_count; i++) {
        struct arena scratch = {0};
        int outcome = write_topic(&scratch, list, job, &job->topics[i]);
        arena_release(&scratch);
        TRY(outcome);
    }
    list_close(list);
    return 0;
}

static int write_series(void *list, const struct series *series)
{
    json_t *samples = json_array();
    for (size_t i = 0; i < series->sample_count; i++)
        samples = appended(samples, value_to_json(&series->samples[i]));
    return list_add(list,
                    json_pack("{ss ss? ss ss so so so sf so}", "group", series->group, "region",
                              series->region, "kind", line_kind_name(series->line.kind), "name",
                              series->line.name, "median", value_to_json(&series->median), "low",
                              value_to_json(&series->low), "high", value_to_json(&series->high),
                              "confidence", series->confidence, "samples", samples));
}

static int write_repeats(struct json_list *list, const struct lineup *lineup)
{
    struct arena scratch = {0};
    struct notices irregularities = {0};
    json_t *notices = lineup_find_irregularities(&scratch, lineup, &irregularities) < 0
                          ? NULL
                          : notices_to_json(&irregularities);
    arena_release(&scratch);
    TRY(list_open(list, json_pack("{ss so}", "kind", "repeats", "notices", notices), "series"));
    TRY(lineup_visit(lineup, write_series, list));
    list_close(list);
    return 0;
}

/* What the runs amount to. It is there for other programs: our reader works it out anew. */
struct summary {
    enum {
        SUMMARY_NONE,
        SUMMARY_JOB,
        SUMMARY_SCALING,
        SUMMARY_REPEATS,
        SUMMARY_RANKING,
        SUMMARY_COMPARISON
    } kind;
    struct job job;
    struct scaling_curve *curves;
    size_t curve_count;
    struct lineup repeats;
    struct rankings rankings;
    struct comparison comparison;
    json_t *advice; /* or NULL */
};

static int summary_gather(struct arena *arena, const struct cw_result *result,
                          struct summary *summary)
{
    if (result_is_advised(result) && !(summary->advice = advice_to_json(result)))
        return error_set(EINVAL, "cannot work out the advice from this result");
    if (result_is_trial(result)) {
        summary->kind = SUMMARY_RANKING;
        return rankings_gather(arena, result, &summary->rankings);
    }
    if (result_is_job(result)) {
        summary->kind = SUMMARY_JOB;
        return job_gather(arena, result->runs, result->run_count, &summary->job);
    }
    if (result_is_comparison(result)) {
        summary->kind = SUMMARY_COMPARISON;
        return summary->comparison.side_count
                   ? 0
                   : comparison_of_result(arena, result, &summary->comparison);
    }
    if (result_step_count(result)) {
        summary->kind = SUMMARY_SCALING;
        return scaling_gather(arena, result, &summary->curves, &summary->curve_count);
    }
    if (result_repeat_count(result) > 1) {
        summary->kind = SUMMARY_REPEATS;
        return lineup_make(arena, result, 0, &summary->repeats);
    }
    return 0;
}

static int write_summary(struct json_list *list, const struct summary *summary)
{
    fputs(summary->kind ? ", \"summary\": " : ", \"summary\": null", list->stream);
    switch (summary->kind) {
    case SUMMARY_JOB:
        return write_job(list, &summary->job);
    case SUMMARY_SCALING:
        return scaling_write_json(list, summary->curves, summary->curve_count);
    case SUMMARY_REPEATS:
        return write_repeats(list, &summary->repeats);
    case SUMMARY_RANKING:
        return rankings_write_json(list, &summary->rankings);
    case SUMMARY_COMPARISON:
        TRY(comparison_write_members(list, json_pack("{ss}", "kind", "comparison"),
                                     &summary->comparison));
        list_close(list);
        return 0;
    default:
        return 0;
    }
}

static int write_run(struct json_list *runs, const struct run *run, bool with_intervals)
{
    json_t *head = run_head_to_json(run, NULL);
    if (run->ceiling_count)
        head = with_member(head, "roofline", roofline_to_json(run));
    struct json_list sections = list_add_nested(runs);
    TRY(list_open(&sections, head, "sections"));
    /* Indented, they would be half blanks. */
    sections.flags = JSON_COMPACT;
    for (size_t i = 0; i < run->section_count; i++)
        if (with_intervals || !run->sections[i].is_interval)
            TRY(list_add(&sections, section_to_json(run, &run->sections[i])));
    list_close(&sections);
    return 0;
}

static int write_dense_run(struct json_list *runs, const struct run *run, const struct run *before)
{
    struct json_list sections = list_add_nested(runs);
    TRY(list_open(&sections, run_head_to_json(run, before), "sections"));
    for (size_t i = 0; i < run->section_count; i++)
        TRY(list_add(&sections, section_to_dense_json(run, &run->sections[i])));
    list_close(&sections);
    return 0;
}

/* Gives the run with as much as the form holds. Advice and rooflines look at each thread. */
static int fetch_run(struct arena *arena, const struct run *run, enum json_form form,
                     const struct run **ready)
{
    bool keeps_rows = form != JSON_SUMMARY || run->is_advised || run->ceiling_count;
    *ready = run;
    if (keeps_rows || (run->packed && run->packed->lacks_profile))
        TRY(run_in_full(arena, run, ready));
    if (keeps_rows)
        return 0;
    struct run *totals = ARENA_NEW(arena, struct run, 1);
    TRY(totals ? run_totals(arena, *ready, totals) : error_no_memory());
    *ready = totals;
    return 0;
}

/* One at a time, since those of a large job are not all in memory. */
static int write_runs(struct json_list *list, const struct cw_result *result, enum json_form form)
{
    int outcome = 0;
    list_open_items(list, "runs");
    for (size_t i = 0; outcome >= 0 && i < result->run_count; i++) {
        struct arena scratch = {0};
        const struct run *ready;
        outcome = fetch_run(&scratch, result->runs[i], form, &ready);
        if (outcome >= 0)
            outcome = form == JSON_FULL
                          ? write_run(list, ready, true)
                          : write_dense_run(list, ready, i ? result->runs[i - 1] : NULL);
        arena_release(&scratch);
    }
    return outcome;
}

static json_t *document_head(int version)
{
    return json_pack("{ss si ss}", "format", RESULT_FORMAT_NAME, "version", version, "corewise",
                     cw_version());
}

static int end_document(const struct json_list *list)
{
    list_close(list);
    putc('\n', list->stream);
    return 0;
}

static int write_result(FILE *stream, const struct cw_result *result, const struct summary *summary)
{
    /* A job has a file for each rank, which only programs read, so those are not indented. */
    bool is_rank = result->run_count && result->runs[0]->rank >= 0;
    struct json_list list = {stream, .flags = is_rank ? JSON_COMPACT : JSON_INDENT(2)};
    json_t *head = document_head(RESULT_FULL_VERSION);
    TRY(list_open_head(
        &list, summary->advice ? with_member(head, "advice", json_incref(summary->advice)) : head));
    TRY(write_summary(&list, summary));
    TRY(write_runs(&list, result, JSON_FULL));
    return end_document(&list);
}

int result_write_json(FILE *stream, const struct cw_result *result)
{
    return ruled_result_write_json(stream, &(struct ruled_result){.result = result});
}

int ruled_result_write_json(FILE *stream, const struct ruled_result *ruled)
{
    const struct cw_result *result = ruled->result;
    struct arena arena = {0};
    struct summary summary = {0};
    if (ruled->comparison)
        summary.comparison = *ruled->comparison;
    /* Only this step needs much memory, so it comes before the first byte is written. */
    int outcome = summary_gather(&arena, result, &summary);
    if (outcome >= 0)
        outcome = write_result(stream, result, &summary);
    json_decref(summary.advice);
    arena_release(&arena);
    return outcome;
}

int result_write_json_as(FILE *stream, const struct cw_result *result, enum json_form form)
{
    if (form == JSON_FULL)
        return result_write_json(stream, result);
    struct json_list list = {stream, .flags = JSON_COMPACT};
    TRY(list_open_head(&list, document_head(RESULT_DENSE_VERSION)));
    TRY(write_runs(&list, result, form));
    return end_document(&list);
}

int result_write_bare_json(FILE *stream, const struct cw_result *result)
{
    return write_result(stream, result, &(struct summary){0});
}

static int stream_run(FILE *stream, const struct run *run, const char *stage)
{
    struct json_list runs = {stream, JSON_COMPACT, .is_one_line = true};
    TRY(list_open(&runs,
                  with_member(document_head(RESULT_FULL_VERSION), "timeline", json_string(stage)),
                  "runs"));
    TRY(write_run(&runs, run, false));
    return end_document(&runs);
}

int result_stream_start(FILE *stream, const struct run *run)
{
    return stream_run(stream, run, "start");
}

int result_stream_interval(FILE *stream, const struct run *run, const struct section *interval)
{
    return dump_document(stream, section_to_json(run, interval), JSON_COMPACT);
}

int result_stream_end(FILE *stream, const struct run *run)
{
    return stream_run(stream, run, "end");
}

int comparison_write_json(FILE *stream, const struct comparison *comparison)
{
    struct json_list list = {stream, .flags = JSON_INDENT(2)};
    TRY(comparison_write_members(
        &list, json_pack("{ss si}", "format", "corewise-comparison", "version", 1), comparison));
    return end_document(&list);
}
