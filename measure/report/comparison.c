/* What changed from one result to another, and how the rules of --fail-if fared. */
#include <math.h>
#include <stdlib.h>

#include "document/functions.h"
#include "document/run.h"
#include "document/sheets.h"
#include "report/builders.h"
#include "support/status.h"
#include "support/text.h"

/* A grid has A's column, these for each later side, and the status. */
enum { VALUE, CHANGE, VERDICT, INTERVAL, SIDE_COLUMNS };

static const char *const change_titles[SIDE_COLUMNS] = {NULL, "change", "verdict", "interval"};

/* From here on, a change in time is told as a factor. */
static const double SLIGHT_PERCENT = 25;

/* "+3.2%"; the difference where A is 0; NULL where a side has no number. */
static const char *change_words(struct document *document, const struct change *change)
{
    if (status_has_number(change->percent.status))
        return document_text(document, "%+.1f%%", change->percent.number);
    if (status_has_number(change->difference.status))
        return document_text(document, "%+g", change->difference.number);
    return NULL;
}

/* One decimal where it tells something. */
static const char *bound_words(struct document *document, double percent)
{
    return percent ? document_text(document, "%+.*f", fabs(percent) < 9.95, percent) : "0";
}

const char *interval_words(struct document *document, const struct shift *shift)
{
    double low, high;
    if (!shift_percent_interval(shift, &low, &high) || (!low && !high))
        return NULL;
    /* Errors of samples are added to both sides, but no count falls below nothing. */
    if (shift->from.value > 0 && shift->to.value >= 0)
        low = fmax(low, -100);
    /* An end that far from the change itself only says that nothing is known. */
    bool is_open = high > 999 && shift->high > 10 * (shift->to.value - shift->from.value);
    return document_text(document, "%s..%s%%", bound_words(document, low),
                         is_open ? ">999" : bound_words(document, high));
}

static void fill_verdict(struct document *document, struct grid_cell *cells,
                         const struct change *change)
{
    enum cell_style style = change->verdict == VERDICT_CHANGED ? CELL_STRONG : CELL_PLAIN;
    cells[CHANGE] = (struct grid_cell){change_words(document, change), .style = style};
    cells[VERDICT] = (struct grid_cell){verdict_words(change), .style = style};
    cells[INTERVAL].text = interval_words(document, &change->shift);
}

/* For the sides from `first` on, of which there are `count`. */
static const char **titles_of(struct document *document, const struct side *first, size_t count)
{
    const char **titles = DOCUMENT_NEW(document, const char *, 2 + SIDE_COLUMNS * count);
    titles[0] = "A";
    for (size_t i = 0; i < SIDE_COLUMNS * count; i++)
        titles[1 + i] =
            i % SIDE_COLUMNS ? change_titles[i % SIDE_COLUMNS] : first[i / SIDE_COLUMNS].letter;
    titles[1 + SIDE_COLUMNS * count] = "status";
    return titles;
}

static struct line_grids add_grids(struct document *document, const struct comparison *comparison)
{
    size_t count = comparison->side_count - 1;
    struct line_grids grids = line_grids_add(
        document, titles_of(document, &comparison->sides[1], count), 2 + SIDE_COLUMNS * count);
    struct grid *all[] = {grids.of_kind[LINE_EVENT], grids.of_kind[LINE_METRIC], grids.tree->grid};
    for (size_t i = 0; i < LENGTH(all); i++)
        for (size_t side = 1; side < count; side++)
            all[i]->columns[1 + SIDE_COLUMNS * side].starts_block = true;
    return grids;
}

/* The changes of one value, to each later side. */
static void describe_changes(struct document *document, const struct line_grids *grids,
                             const struct change *changes, size_t count)
{
    const struct sheet_line *line = &changes->either->line;
    if (line->is_restated)
        return;
    const struct value *first = series_median(changes->a);
    bool has_number = status_has_number(first->status);
    document_add_footnote(document, line->name, first);
    for (size_t i = 0; i < count; i++) {
        document_add_footnote(document, line->name, series_median(changes[i].b));
        has_number |= status_has_number(series_median(changes[i].b)->status);
    }
    if (!has_number)
        return;
    struct grid_row *row = line_grids_add_row(document, grids, line);
    row->cells[0] = value_cell(first);
    row_add_bar(document, row, "A", first);
    struct value quality = {0};
    for (const struct change *change = changes; change < changes + count; change++) {
        struct grid_cell *cells = &row->cells[1 + SIDE_COLUMNS * (change - changes)];
        cells[VALUE] = value_cell(series_median(change->b));
        row_add_bar(document, row, change->side->letter, series_median(change->b));
        fill_verdict(document, cells, change);
        if (!quality.status)
            quality = change->difference;
        else if (status_has_number(change->difference.status))
            value_absorb_quality(&quality, &change->difference);
    }
    /* A line has no room for it, and the values' own marks tell which are scaled or partial. */
    if (document->is_verbose)
        row->cells[1 + SIDE_COLUMNS * count] = quality_cell(document, &quality);
}

static double amount_of(const struct series *series)
{
    return status_has_number(series_median(series)->status) ? series->median.number : 0;
}

static int more_changed_first(const void *a, const void *b)
{
    const struct change *x = *(const struct change *const *)a,
                        *y = *(const struct change *const *)b;
    double first = fabs(amount_of(x->b) - amount_of(x->a));
    double second = fabs(amount_of(y->b) - amount_of(y->a));
    return first != second ? ORDER_OF(second, first) : ORDER_OF(x, y);
}

/* All groups of a run have the same samples of time, so one table serves them. */
static void describe_changed_time(struct document *document, const struct comparison *comparison,
                                  const struct side *side, enum sampled_kind kind)
{
    const struct change **changes = NULL;
    size_t count = 0;
    name_index_release(&document->names);
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct series *series = comparison->changes[i].either;
        if (comparison->changes[i].side == side && series->sampled == kind && !series->is_nested &&
            strcmp(series->line.name, PROFILE_CLOCK) == 0 &&
            (size_t)document_check(
                document, name_index_number(&document->names, "%s", series->region)) == count)
            *DOCUMENT_APPEND(document, changes, count) = &comparison->changes[i];
    }
    if (!count)
        return;
    qsort(changes, count, sizeof *changes, more_changed_first);
    bool of_libraries = kind == SAMPLED_LIBRARY, is_one_of_many = comparison->side_count > 2;
    document_add_chapter(
        document,
        document_text(document, "CPU time [s] by %s, sampled, largest change%s%s first",
                      of_libraries ? "library" : "function", is_one_of_many ? " in " : "",
                      is_one_of_many ? side->letter : ""),
        CHAPTER_MAIN);
    struct grid *grid = document_add_grid(document, of_libraries ? "Library" : "Function",
                                          titles_of(document, side, 1), 1 + SIDE_COLUMNS);
    for (size_t i = 0; i < count && (i < MOST_FUNCTIONS_SHOWN || document->is_verbose); i++) {
        const struct series *both[] = {changes[i]->a, changes[i]->b};
        if (!amount_of(both[0]) && !amount_of(both[1]))
            continue;
        struct grid_row *row = document_add_row(
            document, grid,
            function_words(document, name_without_prefix(changes[i]->either->region)));
        for (size_t column = 0; column < LENGTH(both); column++) {
            struct value seconds = *series_median(both[column]);
            document_add_footnote(document, "Functions", &seconds);
            seconds.is_count = false;
            seconds.number /= 1e9;
            row->cells[column] = value_cell(&seconds);
            grid->columns[column].decimals = 4;
        }
        struct change in_seconds = *changes[i];
        in_seconds.difference.number /= 1e9;
        fill_verdict(document, row->cells + 1, &in_seconds);
    }
}

static const char *name_of(struct document *document, const struct side *side)
{
    return document_need(document, text_printable(&document->arena, side->name));
}

static void describe_side(struct document *document, const struct side *side)
{
    const struct cw_result *result = side->result;
    const struct run *first = result->runs[0];
    document_add_chapter(document,
                         document_text(document, "%s: %s", side->letter, name_of(document, side)),
                         CHAPTER_FOLDED);
    describe_start(document, result, true);
    describe_notices(document, result->runs, result->run_count);
    document_add_chart(document, BLOCK_PLACEMENT_CHART, (struct chart){&first, .run_count = 1});
}

/* The answer to what most users ask, in one sentence. */
static void describe_outcome(struct document *document, const struct side *side)
{
    double low, high;
    if (!side->runtime || !shift_percent_interval(&side->runtime->shift, &low, &high) ||
        low <= -100)
        return;
    double percent = side->runtime->percent.number, ratio = 1 + percent / 100;
    const char *text;
    if (side->runtime->verdict != VERDICT_CHANGED)
        text = document_text(document,
                             "No change in time is seen from A to %s; if there is one, it is "
                             "between %+.1f%% and %+.1f%%.",
                             side->letter, low, high);
    else if (fabs(percent) < SLIGHT_PERCENT)
        text = document_text(
            document, "%s is %s: it takes %.1f%% %s time than A (%.1f%% to %.1f%%).", side->letter,
            ratio > 1 ? "slower" : "faster", fabs(percent), ratio > 1 ? "more" : "less",
            fmin(fabs(low), fabs(high)), fmax(fabs(low), fabs(high)));
    else if (ratio > 1)
        text = document_text(document,
                             "%s is slower: it takes %.3g times as long as A (%.3g to %.3g).",
                             side->letter, ratio, 1 + low / 100, 1 + high / 100);
    else
        text = document_text(document, "%s is faster: %.3g times as fast as A (%.3g to %.3g).",
                             side->letter, 1 / ratio, 100 / (100 + high), 100 / (100 + low));
    document_add_note(document, "Result", text, false);
}

void describe_irregularities(struct document *document, const struct notices *notices)
{
    for (size_t i = 0; i < notices->count; i++)
        document_add_note(
            document, "note",
            document_need(document, notice_text(&document->arena, &notices->items[i])), false);
}

void describe_rulings(struct document *document, const struct rulings *rulings)
{
    for (size_t i = 0; i < rulings->count; i++) {
        const struct ruling *ruling = &rulings->items[i];
        document_add_note(document, ruling->is_broken ? "FAILED" : "passed",
                          document_text(document, "'%s': %s", ruling->rule, ruling->finding),
                          ruling->is_broken);
    }
}

/* Then the sides differ in their commands alone, and need no chapters of their own. */
static bool is_versus(const struct comparison *comparison)
{
    const struct side *first = comparison->sides, *last = first + comparison->side_count - 1;
    return first->result->runs[0]->is_compared && sides_took_turns(first, last);
}

static void describe_opening(struct document *document, const struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    bool is_one_experiment = true;
    for (const struct side *side = sides; side < sides + comparison->side_count; side++) {
        unsigned runs = result_repeat_count(side->result);
        const char *name = name_of(document, side);
        document_add_fact(document, side->letter,
                          runs > 1 ? document_text(document, "%s, medians of %u runs", name, runs)
                                   : name);
        is_one_experiment &= sides_took_turns(sides, side);
    }
    bool has_interval = false;
    for (size_t i = 0; i < comparison->change_count; i++)
        has_interval |= comparison->changes[i].shift.is_known;
    if (has_interval)
        document_add_fact(
            document, "Runs",
            document_text(document, "%s. All intervals together hold with %.0f%% confidence%s.",
                          is_one_experiment ? "in turns, in random order"
                                            : "one side after the other",
                          100 * (1 - FALSE_ALARM_RISK),
                          is_one_experiment ? "" : ", if the machine stayed the same"));
    if (is_versus(comparison))
        describe_start(document, sides->result, false);
    document->date = is_one_experiment ? sides->result->runs[0]->started : NULL;
    document->title = comparison->side_count == 2
                          ? document_text(document, "%s against %s", name_of(document, &sides[1]),
                                          name_of(document, sides))
                          : document_text(document, "%zu results against %s",
                                          comparison->side_count - 1, name_of(document, sides));
    for (size_t i = 0; i < comparison->warnings.count; i++)
        document_add_notice(document, "warning", comparison->warnings.items[i], true);
}

void describe_comparison(struct document *document, const void *subject)
{
    const struct comparison *comparison = subject;
    const struct side *sides = comparison->sides, *end = sides + comparison->side_count;
    describe_opening(document, comparison);
    struct line_grids grids = {0};
    size_t others = comparison->side_count - 1;
    for (size_t i = 0; others && i < comparison->change_count; i += others) {
        const struct change *changes = &comparison->changes[i];
        const struct series *series = changes->either;
        if (series->sampled && !document->is_verbose)
            continue;
        if (!grids.tree || !series_same_section(series, changes[-1].either)) {
            section_chapter_add(document, series->region, series->group);
            grids = add_grids(document, comparison);
        }
        describe_changes(document, &grids, changes, others);
    }
    for (const struct side *side = sides + 1; side < end; side++) {
        describe_changed_time(document, comparison, side, SAMPLED_FUNCTION);
        describe_changed_time(document, comparison, side, SAMPLED_LIBRARY);
    }
    bool are_runs_few = false;
    for (const struct side *side = sides; side < end; side++) {
        if (!is_versus(comparison))
            describe_side(document, side);
        are_runs_few |= result_repeat_count(side->result) < FEWEST_RUNS;
    }
    document_start_notes(document);
    if (is_versus(comparison))
        describe_notices(document, sides->experiment->runs, sides->experiment->run_count);
    describe_irregularities(document, &comparison->irregularities);
    if (are_runs_few)
        document_add_note(document, "note",
                          "To tell a change from noise, measure each side with -r 5 or more, or "
                          "both at once with --versus.",
                          false);
    for (const struct side *side = sides + 1; side < end; side++)
        describe_outcome(document, side);
    describe_rulings(document, &comparison->rulings);
}
