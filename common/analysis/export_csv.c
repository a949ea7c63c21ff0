/* A whole result as CSV: its runs, and what they amount to together. */
#include <string.h>

#include "analysis/comparison_export.h"
#include "analysis/export.h"
#include "analysis/merge.h"
#include "analysis/ranking.h"
#include "analysis/roofline.h"
#include "analysis/scaling.h"
#include "launch/audit_csv.h"
#include "results/csv.h"
#include "results/store.h"
#include "support/error.h"

/* A host's rows are its shared units and its total; the job's are its total and spread. */
static void write_merged(FILE *stream, const struct csv_place *place, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        for (size_t column = 0; place->host && column < sheet->column_count; column++)
            if (sheet->columns[column].kind == SCOPE_UNIT)
                result_csv_value(stream, place,
                                 sheet->columns[column].scope + strlen(place->host) + 1, line,
                                 &line->cells[column]);
        for (enum statistic statistic = 0; statistic < (place->host ? 1 : STAT_COUNT); statistic++)
            result_csv_value(stream, place, statistic_name(statistic), line,
                             &line->statistics[statistic]);
    }
}

static int write_own(FILE *stream, const struct run *run, const struct section *section)
{
    struct arena scratch = {0};
    struct section own;
    int outcome = section_of_rank(&scratch, section, &own);
    if (outcome >= 0)
        outcome = result_csv_section(stream, run, &own);
    arena_release(&scratch);
    return outcome;
}

/* Writes something of a run that has all its rows. */
typedef int run_writer(FILE *stream, const struct run *run, bool is_repeated);

/* One at a time, since those of a large job are not all in memory. */
static int write_each_run(FILE *stream, const struct cw_result *result, run_writer *write,
                          bool is_repeated)
{
    int outcome = 0;
    for (size_t i = 0; outcome >= 0 && i < result->run_count; i++) {
        struct arena scratch = {0};
        const struct run *run;
        if ((outcome = run_in_full(&scratch, result->runs[i], &run)) >= 0)
            outcome = write(stream, run, is_repeated);
        arena_release(&scratch);
    }
    return outcome;
}

static int write_rank(FILE *stream, const struct run *run, bool is_repeated)
{
    (void)is_repeated;
    for (size_t i = 0; i < run->section_count; i++)
        TRY(write_own(stream, run, &run->sections[i]));
    return 0;
}

static int write_host(FILE *stream, struct csv_place place, const struct topic *host)
{
    struct arena scratch = {0};
    struct sheet sheet;
    place.host = host->rank_sections->run->host;
    int outcome = sheet_by_rank(&scratch, host, &sheet);
    if (outcome >= 0)
        write_merged(stream, &place, &sheet);
    arena_release(&scratch);
    return outcome;
}

static int write_topic(FILE *stream, struct arena *arena, const struct job *job,
                       const struct topic *topic, bool with_ranks)
{
    for (size_t i = 0; with_ranks && i < topic->rank_section_count; i++)
        TRY(write_own(stream, topic->rank_sections[i].run, topic->rank_sections[i].section));
    struct csv_place place = {.rank = -1,
                              .region = topic->region,
                              .group = topic->group,
                              .time = topic->is_interval ? &topic->end_time : NULL};
    struct sheet sheet;
    struct topic *hosts;
    size_t host_count;
    TRY(topic_split_by_host(arena, job, topic, &hosts, &host_count));
    for (size_t i = 0; i < host_count; i++)
        TRY(write_host(stream, place, &hosts[i]));
    if (job->missing && !(place.label = arena_printf(arena, "without ranks %s", job->missing)))
        return error_no_memory();
    TRY(sheet_in_bands(arena, topic, &sheet));
    write_merged(stream, &place, &sheet);
    return 0;
}

static int write_job(FILE *stream, struct arena *arena, const struct cw_result *result)
{
    struct job job;
    TRY(job_gather(arena, result->runs, result->run_count, &job));
    /* The rows of packed ranks come from their files, so each rank's stand together. */
    bool is_packed = false;
    for (size_t i = 0; i < job.run_count; i++)
        is_packed |= job.runs[i]->packed != NULL;
    const struct cw_result by_rank = {.runs = (struct run **)job.runs, .run_count = job.run_count};
    int outcome = is_packed ? write_each_run(stream, &by_rank, write_rank, false) : 0;
    for (size_t i = 0; outcome >= 0 && i < job.topic_count; i++) {
        struct arena scratch = {0};
        outcome = write_topic(stream, &scratch, &job, &job.topics[i], !is_packed);
        arena_release(&scratch);
    }
    return outcome;
}

struct repeats_writer {
    FILE *stream;
    const char *host;
    int rank;
};

static int write_series(void *context, const struct series *series)
{
    const struct repeats_writer *writer = context;
    char label[64];
    snprintf(label, sizeof label, "over %zu runs, confidence %d%%", series->sample_count,
             (int)(100 * series->confidence));
    const struct csv_place place = {writer->host, writer->rank, series->region, series->group,
                                    .label = label};
    result_csv_value(writer->stream, &place, "median", &series->line, &series->median);
    result_csv_value(writer->stream, &place, "low", &series->line, &series->low);
    result_csv_value(writer->stream, &place, "high", &series->line, &series->high);
    return 0;
}

static int write_repeats(FILE *stream, struct arena *arena, const struct cw_result *result)
{
    struct lineup lineup;
    TRY(lineup_make(arena, result, 0, &lineup));
    struct repeats_writer writer = {stream, result->runs[0]->host, result->runs[0]->rank};
    if (lineup.is_of_ranks)
        writer = (struct repeats_writer){stream, .rank = -1};
    return lineup_visit(&lineup, write_series, &writer);
}

static int write_sections(FILE *stream, const struct run *run, bool is_repeated)
{
    for (size_t i = 0; i < run->section_count; i++)
        TRY(result_csv_sample(stream, run, &run->sections[i], is_repeated));
    return 0;
}

static int write_runs(FILE *stream, struct arena *arena, const struct cw_result *result)
{
    bool is_repeated = result_repeat_count(result) > 1;
    TRY(write_each_run(stream, result, write_sections, is_repeated));
    if (result_is_trial(result))
        return rankings_write_csv(stream, arena, result);
    if (result_is_comparison(result))
        return 0;
    if (result_step_count(result))
        return scaling_write_csv(stream, arena, result);
    return is_repeated ? write_repeats(stream, arena, result) : 0;
}

int result_csv_findings(FILE *stream, const struct run *run)
{
    struct arena scratch = {0};
    const struct run *full = run;
    int outcome = run->ceiling_count ? run_in_full(&scratch, run, &full) : 0;
    if (outcome >= 0)
        outcome = roofline_write_csv(stream, full);
    arena_release(&scratch);
    TRY(outcome);
    return run->audit ? audit_write_csv(stream, run->audit, run->host, run->rank) : 0;
}

static int write_comparison(FILE *stream, struct arena *arena, const struct ruled_result *ruled)
{
    struct comparison own = {0};
    if (!ruled->comparison)
        TRY(comparison_of_result(arena, ruled->result, &own));
    comparison_csv_body(stream, ruled->comparison ? ruled->comparison : &own);
    return 0;
}

int result_csv_body(FILE *stream, const struct cw_result *result)
{
    return ruled_result_csv_body(stream, &(struct ruled_result){.result = result});
}

int ruled_result_csv_body(FILE *stream, const struct ruled_result *ruled)
{
    const struct cw_result *result = ruled->result;
    struct arena arena = {0};
    int outcome = (result_is_job(result) ? write_job : write_runs)(stream, &arena, result);
    if (outcome >= 0 && result_is_comparison(result))
        outcome = write_comparison(stream, &arena, ruled);
    for (size_t i = 0; outcome >= 0 && i < result->run_count; i++)
        outcome = result_csv_findings(stream, result->runs[i]);
    arena_release(&arena);
    return outcome;
}

int result_write_csv(FILE *stream, const struct cw_result *result)
{
    result_csv_header(stream);
    return result_csv_body(stream, result);
}

void comparison_write_csv(FILE *stream, const struct comparison *comparison)
{
    result_csv_header(stream);
    comparison_csv_body(stream, comparison);
}
