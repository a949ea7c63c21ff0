/* A whole result as JSON: its runs, and what they amount to together. */
#include "analysis/export.h"
#include "analysis/merge.h"
#include "analysis/roofline.h"
#include "analysis/scaling.h"
#include "results/store.h"
#include "results/store_parts.h"

static json_t *topic_to_json(struct arena *arena, const struct job *job, const struct topic *topic)
{
    struct sheet sheet;
    struct topic *hosts;
    size_t host_count;
    if (sheet_by_rank(arena, topic, &sheet) < 0 ||
        topic_split_by_host(arena, job, topic, &hosts, &host_count) < 0)
        return NULL;
    json_t *json = json_pack("{ss ss? so sf}", "group", topic->group, "region", topic->region,
                             "time", topic->is_interval ? json_real(topic->end_time) : json_null(),
                             "seconds", topic->seconds);
    for (enum statistic statistic = 0; statistic < STAT_COUNT; statistic++)
        json = with_member(json, statistic_name(statistic), statistic_to_json(&sheet, statistic));
    json_t *totals = json_object();
    for (size_t i = 0; i < host_count; i++)
        totals = with_member(totals, hosts[i].parts[0].run->host,
                             sheet_by_rank(arena, &hosts[i], &sheet) < 0
                                 ? NULL
                                 : statistic_to_json(&sheet, STAT_TOTAL));
    return with_member(json, "hosts", totals);
}

static json_t *job_to_json(struct arena *arena, const struct cw_result *result)
{
    struct job job;
    if (job_gather(arena, result->runs, result->run_count, &job) < 0)
        return NULL;
    json_t *sections = json_array();
    for (size_t i = 0; i < job.topic_count; i++) {
        struct arena scratch = {0};
        sections = appended(sections, topic_to_json(&scratch, &job, &job.topics[i]));
        arena_release(&scratch);
    }
    return json_pack("{ss si ss? ss? so}", "kind", "job", "rank_count", (int)job.rank_count,
                     "missing_ranks", job.missing, "failed_ranks", job.failed, "sections",
                     sections);
}

static json_t *repeats_to_json(struct arena *arena, const struct cw_result *result)
{
    struct series_set set;
    if (series_gather(arena, result, 0, &set) < 0)
        return NULL;
    json_t *all = json_array();
    for (size_t i = 0; i < set.count; i++) {
        const struct series *series = &set.series[i];
        json_t *samples = json_array();
        for (size_t j = 0; j < series->sample_count; j++)
            samples = appended(samples, value_to_json(&series->samples[j]));
        all = appended(all,
                       json_pack("{ss ss? ss ss so so so sf so}", "group", series->group, "region",
                                 series->region, "kind", line_kind_name(series->line.kind), "name",
                                 series->line.name, "median", value_to_json(&series->median), "low",
                                 value_to_json(&series->low), "high", value_to_json(&series->high),
                                 "confidence", series->confidence, "samples", samples));
    }
    return json_pack("{ss so}", "kind", "repeats", "series", all);
}

static json_t *curve_to_json(const struct scaling_curve *curve)
{
    json_t *points = json_array();
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct scaling_point *point = &curve->points[i];
        points = appended(
            points,
            json_pack("{si so so so so}", "cpus", (int)point->cpu_count, "seconds",
                      value_to_json(&point->seconds), "speed_up", value_to_json(&point->speed_up),
                      "efficiency", value_to_json(&point->efficiency), "bandwidth",
                      point->bandwidth.status ? value_to_json(&point->bandwidth) : json_null()));
    }
    return json_pack("{ss ss? so so}", "group", curve->group, "region", curve->region, "saturation",
                     curve->saturation ? json_integer(curve->saturation) : json_null(), "points",
                     points);
}

static json_t *scaling_to_json(struct arena *arena, const struct cw_result *result)
{
    struct scaling_curve *curves;
    size_t count;
    if (scaling_gather(arena, result, &curves, &count) < 0)
        return NULL;
    json_t *all = json_array();
    for (size_t i = 0; i < count; i++)
        all = appended(all, curve_to_json(&curves[i]));
    return json_pack("{ss so}", "kind", "scaling", "curves", all);
}

/* For other programs: our reader works it out anew. JSON null for one run. */
static json_t *summary_to_json(const struct cw_result *result)
{
    struct arena arena = {0};
    json_t *json = result_is_job(result)             ? job_to_json(&arena, result)
                   : result_step_count(result)       ? scaling_to_json(&arena, result)
                   : result_repeat_count(result) > 1 ? repeats_to_json(&arena, result)
                                                     : json_null();
    arena_release(&arena);
    return json;
}

static json_t *analysed_run_to_json(const struct run *run, bool with_intervals)
{
    json_t *json = run_to_json(run, with_intervals);
    return run->ceiling_count ? with_member(json, "roofline", roofline_to_json(run)) : json;
}

static json_t *document_head(void)
{
    return json_pack("{ss si ss}", "format", RESULT_FORMAT_NAME, "version", RESULT_FORMAT_VERSION,
                     "corewise", cw_version());
}

/* Run by run, since a tree of all the ranks of a job would not fit in memory. */
int result_write_json(FILE *stream, const struct cw_result *result)
{
    /* A job has a file for each rank, which only programs read, so those are not indented. */
    size_t flags = result->run_count && result->runs[0]->rank >= 0 ? JSON_COMPACT : JSON_INDENT(2);
    putc('{', stream);
    TRY(dump_document(stream, with_member(document_head(), "summary", summary_to_json(result)),
                      flags | JSON_EMBED));
    fputs(", \"runs\": [\n", stream);
    for (size_t i = 0; i < result->run_count; i++) {
        fputs(i ? "," : "", stream);
        TRY(dump_document(stream, analysed_run_to_json(result->runs[i], true), flags));
    }
    fputs("]}\n", stream);
    return 0;
}

static int stream_run(FILE *stream, const struct run *run, const char *stage)
{
    json_t *document = with_member(document_head(), "timeline", json_string(stage));
    document =
        with_member(document, "runs", appended(json_array(), analysed_run_to_json(run, false)));
    return dump_document(stream, document, JSON_COMPACT);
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

static json_t *value_or_null(const struct value *value)
{
    return value->status ? value_to_json(value) : json_null();
}

int comparison_write_json(FILE *stream, const struct comparison *comparison)
{
    json_t *warnings = json_array(), *changes = json_array(), *rules = json_array();
    for (size_t i = 0; i < comparison->rulings.count; i++) {
        const struct ruling *ruling = &comparison->rulings.items[i];
        rules = appended(rules, json_pack("{ss sb ss}", "rule", ruling->rule, "failed",
                                          ruling->is_broken, "finding", ruling->finding));
    }
    for (size_t i = 0; i < comparison->warning_count; i++)
        warnings = appended(warnings, json_string(comparison->warnings[i]));
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        const struct series *series = change->either;
        changes = appended(
            changes,
            json_pack("{ss ss? ss ss so so so so ss}", "group", series->group, "region",
                      series->region, "kind", line_kind_name(series->line.kind), "name",
                      series->line.name, "a", value_or_null(series_median(change->a)), "b",
                      value_or_null(series_median(change->b)), "change",
                      value_or_null(&change->difference), "percent",
                      value_or_null(&change->percent), "verdict", verdict_name(change->verdict)));
    }
    return dump_document(stream,
                         json_pack("{ss si so so so}", "format", "corewise-comparison", "version",
                                   1, "warnings", warnings, "changes", changes, "rules", rules),
                         JSON_INDENT(2));
}
