/* The placements of --try, from the fastest to the slowest. */

#include <sys/param.h>

#include "analysis/ranking.h"
#include "document/run.h"
#include "document/sheets.h"
#include "report/builders.h"
#include "support/status.h"

enum { SECONDS, LAG, INTERVAL, VERDICT, BANDWIDTH, RANKING_COLUMNS };
enum { MOST_REGIONS = 10 };

static void describe_entry(struct document *document, struct grid *grid,
                           const struct ranked_placement *placement)
{
    const struct shift *shift = &placement->shift;
    struct grid_row *row =
        document_add_row(document, grid, placement->runs->runs[0]->variant_label);
    row->cells[SECONDS] = value_cell(&placement->seconds);
    row->cells[VERDICT] = (struct grid_cell){
        standing_name(placement->standing),
        .style = placement->standing == STANDING_BEST ? CELL_STRONG : CELL_PLAIN};
    row->cells[BANDWIDTH] = value_cell(&placement->bandwidth);
    document_add_footnote(document, RUNTIME_NAME, &placement->seconds);
    document_add_footnote(document, grid->columns[BANDWIDTH].title, &placement->bandwidth);
    for (size_t i = 0; placement->times.count > 1 && i < placement->times.count; i++)
        row_add_bar(document, row, document_text(document, "run %zu", i + 1),
                    &(struct value){CW_STATUS_MEASURED, .number = placement->times.items[i],
                                    .coverage = 1});
    if (placement->standing == STANDING_BEST)
        return;
    struct value lag = percent_of_best(placement, shift->to.value - shift->from.value);
    if (status_has_number(lag.status))
        row->cells[LAG].text = document_text(document, "%+.1f%%", lag.number);
    row->cells[INTERVAL].text = interval_words(document, shift);
}

static void describe_ranking(struct document *document, const struct ranking *ranking)
{
    const char *titles[RANKING_COLUMNS] = {RUNTIME_NAME, "vs best", "interval", "verdict",
                                           ranking->bandwidth_name};
    struct grid *grid = document_add_grid(document, "Placement", titles, RANKING_COLUMNS);
    grid->columns[VERDICT].is_text = grid->columns[BANDWIDTH].starts_block = true;
    double longest = ranking->items[ranking->count - 1].seconds.number;
    for (size_t i = 0; i < ranking->count; i++) {
        describe_entry(document, grid, &ranking->items[i]);
        if (longest > 0)
            grid->rows[i].cells[SECONDS].share = 100 * ranking->items[i].seconds.number / longest;
    }
}

/* Rows go by name, since a placement may lack what another has, such as a second socket's unit. */
static void add_median(struct document *document, struct grid *grid, size_t column,
                       const struct series *series)
{
    document_add_footnote(document, series->line.name, &series->median);
    if (series->line.is_restated || series->line.is_helper ||
        !status_has_number(series->median.status))
        return;
    size_t row = 0;
    while (row < grid->row_count && strcmp(grid->rows[row].label, series->line.name) != 0)
        row++;
    if (row == grid->row_count)
        document_add_row(document, grid, series->line.name);
    grid->rows[row].cells[column] = value_cell(&series->median);
}

/* The medians of the whole run, with a column for each placement, to show why one is faster. */
static void describe_counts(struct document *document, const struct ranking *whole, size_t group)
{
    section_chapter_add(document, NULL, whole->items->runs->runs[0]->groups[group].name);
    struct grid *grid = document_add_grid(document, "Median", NULL, whole->count);
    grid->has_like_columns = true;
    for (size_t column = 0; column < whole->count; column++) {
        const struct cw_result *runs = whole->items[column].runs;
        grid->columns[column].title = runs->runs[0]->variant_label;
        struct lineup lineup;
        struct series_set set = {0};
        arena_release(&document->scratch);
        document_check(document, lineup_make(&document->scratch, runs, 0, &lineup));
        for (size_t i = 0; i < lineup.count; i++)
            if (!lineup.items[i].topics[0]->region &&
                lineup.items[i].topics[0]->group_number == group)
                document_check(document, lineup_add_series(&document->scratch, &lineup, i, &set));
        for (size_t i = 0; i < set.count; i++)
            add_median(document, grid, column, &set.series[i]);
    }
}

static void describe_purposes(struct document *document, const struct ranking *ranking)
{
    document_add_chapter(document, "Placements tried", CHAPTER_MAIN);
    struct grid *grid = document_add_grid(document, "Placement", (const char *[]){"Means"}, 1);
    grid->columns->is_text = true;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct run *run = ranking->items[i].runs->runs[0];
        document_add_row(document, grid, run->variant_label)->cells->text = run->purpose;
    }
}

/* How sure the winner is, and what more runs would do. */
static const char *certainty_words(struct document *document, const struct ranking *ranking)
{
    size_t close = 0;
    const struct ranked_placement *runner_up = NULL;
    for (size_t i = ranking->count - 1; i > 0; i--) {
        if (ranking->items[i].standing == STANDING_NOISE_UNKNOWN)
            return document_text(document, "With fewer than %d runs each, that may be chance.",
                                 FEWEST_RUNS);
        if (ranking->items[i].standing == STANDING_WITHIN_NOISE) {
            close++;
            runner_up = &ranking->items[i];
        }
    }
    if (!runner_up)
        return ranking->count > 1 ? "It is faster than each of the others beyond the noise."
                                  : "No other placement was measured.";
    const char *label = runner_up->runs->runs[0]->variant_label;
    return document_text(document,
                         "These runs cannot tell it from %s; a larger -r narrows the intervals.",
                         close > 1 ? document_text(document, "%zu others", close) : label);
}

static void describe_opening(struct document *document, const struct ranking *whole)
{
    /* The CPUs are the table's to tell, and a job's ranks are not told apart. */
    struct run run = *whole->items->runs->runs[0];
    run.cpus.count = 0;
    run.inherited = run.memory = NULL;
    run.rank = -1;
    describe_facts(document, &run, false);
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < whole->count; i++) {
        fewest = MIN(fewest, whole->items[i].times.count);
        most = MAX(most, whole->items[i].times.count);
    }
    document_add_fact(
        document, "Runs",
        document_text(document, "%s%zu of each placement, in random order%s",
                      fewest < most ? document_text(document, "%zu to ", fewest) : "", most,
                      fewest < FEWEST_RUNS
                          ? "."
                          : document_text(document,
                                          ". Times are medians, and the intervals hold together "
                                          "with %.0f%% confidence.",
                                          100 * (1 - RANKING_RISK))));
}

/* The regions that take longest under their best placement. */
static bool is_among_longest(const struct rankings *rankings, const struct ranking *region)
{
    size_t longer = 0;
    for (size_t i = 1; i < rankings->count && longer < MOST_REGIONS; i++)
        longer += rankings->items[i].items->seconds.number > region->items->seconds.number;
    return longer < MOST_REGIONS;
}

static void describe_details(struct document *document, const struct rankings *rankings)
{
    const struct run *best = rankings->items->items->runs->runs[0];
    for (size_t i = 0; (document->is_verbose || document->has_appendix) && i < best->group_count;
         i++)
        describe_counts(document, rankings->items, i);
    for (const struct ranking *region = rankings->items + 1;
         region < rankings->items + rankings->count; region++) {
        if (!document->is_verbose && !is_among_longest(rankings, region))
            continue;
        section_chapter_add(document, region->region, region->group);
        describe_ranking(document, region);
    }
    if (!document->is_verbose && rankings->count > MOST_REGIONS + 1)
        document_add_note(document, "note",
                          document_text(document,
                                        "The %d longest regions are ranked; -V and CSV have all.",
                                        MOST_REGIONS),
                          false);
}

const struct cw_result *describe_trial(struct document *document, const struct cw_result *result)
{
    struct rankings rankings;
    document_check(document, rankings_gather(&document->arena, result, &rankings));
    const struct ranking *whole = rankings.items;
    const struct run *best = whole->items->runs->runs[0];
    describe_opening(document, whole);
    describe_purposes(document, whole);
    /* The whole run decides, so a text ends with it. A page starts with it. */
    if (!document->has_appendix)
        describe_details(document, &rankings);
    document_add_chapter(document, "Ranking", CHAPTER_MAIN);
    describe_ranking(document, whole);
    document_add_fact(
        document, "Best",
        document_text(document, "%s%s. %s", best->variant_label,
                      best->purpose ? document_text(document, " (%s)", best->purpose) : "",
                      certainty_words(document, whole)));
    if (document->has_appendix)
        describe_details(document, &rankings);
    return whole->items->runs;
}
