/* The medians of repeated runs. */
#include <math.h>

#include "analysis/irregularities.h"
#include "document/functions.h"
#include "document/run.h"
#include "document/sheets.h"
#include "report/builders.h"
#include "support/status.h"

enum { MEDIAN, QUALITY, LOW, HIGH, SPREAD, SERIES_COLUMNS };

static void describe_series(struct document *document, const struct line_grids *grids,
                            const struct series *series)
{
    if (series->line.is_restated)
        return;
    document_add_footnote(document, series->line.name, &series->median);
    if (status_is_gap(series->median.status))
        return;
    struct grid_row *row = line_grids_add_row(document, grids, &series->line);
    row->cells[MEDIAN] = value_cell(&series->median);
    row->cells[QUALITY] = quality_cell(document, &series->median);
    if (!status_has_number(series->median.status) || series->sample_count < 2)
        return;
    row->cells[LOW] = value_cell(&series->low);
    row->cells[HIGH] = value_cell(&series->high);
    if (!isnan(series_spread(series)))
        row->cells[SPREAD] = percent_cell(document, NULL, 100 * series_spread(series));
    for (size_t i = 0; i < series->sample_count; i++)
        row_add_bar(document, row, document_text(document, "run %zu", i + 1), &series->samples[i]);
}

/* The functions of one group, each with its item in the lineup. */
struct repeated_functions {
    struct function_list list;
    struct document *document;
    const struct lineup *lineup;
    size_t *items, item_count;
};

/* Gives the series of an item, and a sheet whose totals are their medians. Both are in scratch. */
static struct sheet gather_medians(struct document *document, const struct lineup *lineup,
                                   size_t item, struct series_set *set)
{
    arena_release(&document->scratch);
    document_check(document, lineup_add_series(&document->scratch, lineup, item, set));
    struct sheet sheet = {
        .lines =
            document_need(document, ARENA_NEW(&document->scratch, struct sheet_line, set->count)),
        .line_count = set->count};
    for (size_t i = 0; i < set->count; i++) {
        sheet.lines[i] = set->series[i].line;
        sheet.lines[i].statistics[STAT_TOTAL] = set->series[i].median;
    }
    return sheet;
}

static struct sheet sheet_of_medians(const struct function_list *list, size_t index)
{
    const struct repeated_functions *functions = list->context;
    return gather_medians(functions->document, functions->lineup, functions->items[index],
                          &(struct series_set){0});
}

static void describe_repeated_functions(struct document *document, const struct lineup *lineup,
                                        size_t group)
{
    struct repeated_functions functions = {
        {.context = &functions, .sheet_of = sheet_of_medians}, document, .lineup = lineup};
    for (size_t item = 0; item < lineup->count; item++) {
        const struct topic *topic = lineup->items[item].topics[0];
        if (topic->sampled && topic->group_number == group) {
            *DOCUMENT_APPEND(document, functions.list.topics, functions.list.count) = topic;
            *DOCUMENT_APPEND(document, functions.items, functions.item_count) = item;
        }
    }
    describe_functions(document, &functions.list);
}

void describe_start(struct document *document, const struct cw_result *result, bool with_command)
{
    struct result_list repeats;
    document_check(document, result_split_repeats(&document->arena, result, &repeats));
    const struct cw_result *last = &repeats.items[repeats.count - 1];
    struct run first = *last->runs[0];
    if (with_command && first.command)
        document_add_fact(document, "Command", command_words(document, &first));
    first.command = NULL;
    if (!result_is_job(last)) {
        describe_facts(document, &first, false);
        return;
    }
    struct job job;
    document_check(document, job_gather(&document->arena, last->runs, last->run_count, &job));
    describe_job_facts(document, &job);
}

void describe_repeats(struct document *document, const struct cw_result *result)
{
    static const char *const titles[SERIES_COLUMNS] = {"median", "status", "low", "high", "spread"};
    struct lineup lineup;
    document_check(document, lineup_make(&document->arena, result, 0, &lineup));
    double confidence;
    median_margin(lineup.repeat_count, &confidence);
    document_add_fact(
        document, "Runs",
        document_text(document,
                      "%u. The true median of a total lies between low and high with %.0f%% "
                      "confidence; spread is the runs' range over their median.",
                      result_repeat_count(result), floor(100 * confidence)));
    for (size_t item = 0; item < lineup.count; item++) {
        const struct topic *topic = lineup.items[item].topics[0];
        if (topic->sampled && !document->is_verbose)
            continue;
        struct series_set set = {0};
        struct sheet medians = gather_medians(document, &lineup, item, &set);
        section_chapter_add(document, topic->region, topic->group);
        struct line_grids grids = line_grids_add(document, titles, SERIES_COLUMNS);
        for (size_t i = 0; i < set.count; i++)
            describe_series(document, &grids, &set.series[i]);
        share_tree_finish(document, grids.tree, medians.lines, medians.line_count);
    }
    for (size_t group = 0; group < result->runs[0]->group_count; group++)
        describe_repeated_functions(document, &lineup, group);
    struct notices irregularities = {0};
    document_check(document,
                   lineup_find_irregularities(&document->arena, &lineup, &irregularities));
    describe_irregularities(document, &irregularities);
}
