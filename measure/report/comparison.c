/* What changed from one result to another, and how the rules of --fail-if fared. */
#include <math.h>
#include <stdlib.h>

#include "document/functions.h"
#include "document/run.h"
#include "document/sheets.h"
#include "report/builders.h"
#include "support/status.h"
#include "support/text.h"

enum { SIDE_A, SIDE_B, CHANGE, VERDICT, QUALITY, COLUMNS };

static const char *const titles[COLUMNS] = {"A", "B", "change", "verdict", "status"};

/* "+3.2%"; the difference where A is 0; NULL where a side has no number. */
static const char *change_words(struct document *document, const struct change *change)
{
    if (status_has_number(change->percent.status))
        return document_text(document, "%+.1f%%", change->percent.number);
    if (status_has_number(change->difference.status))
        return document_text(document, "%+g", change->difference.number);
    return NULL;
}

static void fill_verdict(struct document *document, struct grid_row *row,
                         const struct change *change)
{
    enum cell_style style = change->verdict == VERDICT_CHANGED ? CELL_STRONG : CELL_PLAIN;
    row->cells[CHANGE] = (struct grid_cell){change_words(document, change), .style = style};
    row->cells[VERDICT] = (struct grid_cell){verdict_name(change->verdict), .style = style};
}

static void describe_change(struct document *document, const struct line_grids *grids,
                            const struct change *change)
{
    const struct sheet_line *line = &change->either->line;
    const struct value *medians[] = {series_median(change->a), series_median(change->b)};
    if (line->is_restated)
        return;
    for (size_t side = SIDE_A; side <= SIDE_B; side++)
        document_add_footnote(document, line->name, medians[side]);
    if (!status_has_number(medians[SIDE_A]->status) && !status_has_number(medians[SIDE_B]->status))
        return;
    struct grid_row *row = line_grids_add_row(document, grids, line);
    for (size_t side = SIDE_A; side <= SIDE_B; side++) {
        row->cells[side] = value_cell(medians[side]);
        row_add_bar(document, row, titles[side], medians[side]);
    }
    fill_verdict(document, row, change);
    row->cells[QUALITY] = quality_cell(document, &change->difference);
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
    return first != second ? (first < second) - (first > second) : (x > y) - (x < y);
}

/* All groups of a run have the same samples of time, so one table serves them. */
static void describe_changed_time(struct document *document, const struct comparison *comparison,
                                  enum sampled_kind kind)
{
    const struct change **changes = NULL;
    size_t count = 0;
    name_index_release(&document->names);
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct series *series = comparison->changes[i].either;
        if (series->sampled == kind && !series->is_nested &&
            strcmp(series->line.name, PROFILE_CLOCK) == 0 &&
            (size_t)document_check(
                document, name_index_number(&document->names, "%s", series->region)) == count)
            *DOCUMENT_APPEND(document, changes, count) = &comparison->changes[i];
    }
    if (!count)
        return;
    qsort(changes, count, sizeof *changes, more_changed_first);
    bool of_libraries = kind == SAMPLED_LIBRARY;
    document_add_chapter(document,
                         document_text(document,
                                       "CPU time [s] by %s, sampled, largest change first",
                                       of_libraries ? "library" : "function"),
                         CHAPTER_MAIN);
    struct grid *grid =
        document_add_grid(document, of_libraries ? "Library" : "Function", titles, QUALITY);
    for (size_t i = 0; i < count && (i < MOST_FUNCTIONS_SHOWN || document->is_verbose); i++) {
        const struct series *sides[] = {changes[i]->a, changes[i]->b};
        if (!amount_of(sides[SIDE_A]) && !amount_of(sides[SIDE_B]))
            continue;
        struct grid_row *row = document_add_row(
            document, grid,
            function_words(document, name_without_prefix(changes[i]->either->region)));
        for (size_t side = SIDE_A; side <= SIDE_B; side++) {
            struct value seconds = *series_median(sides[side]);
            document_add_footnote(document, "Functions", &seconds);
            seconds.is_count = false;
            seconds.number /= 1e9;
            row->cells[side] = value_cell(&seconds);
            grid->columns[side].decimals = 3;
        }
        struct change in_seconds = *changes[i];
        in_seconds.difference.number /= 1e9;
        fill_verdict(document, row, &in_seconds);
    }
}

static void describe_side(struct document *document, const char *title,
                          const struct cw_result *result)
{
    const struct run *first = result->runs[0];
    document_add_chapter(document, title, CHAPTER_FOLDED);
    describe_facts(document, first, false);
    describe_notices(document, result->runs, result->run_count);
    document_add_chart(document, BLOCK_PLACEMENT_CHART, (struct chart){&first, .run_count = 1});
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

void describe_comparison(struct document *document, const void *subject)
{
    const struct comparison *comparison = subject;
    const char *names[LENGTH(comparison->names)];
    for (size_t side = SIDE_A; side <= SIDE_B; side++) {
        unsigned runs = result_repeat_count(comparison->results[side]);
        names[side] =
            document_need(document, text_printable(&document->arena, comparison->names[side]));
        document_add_fact(document, titles[side],
                          runs > 1
                              ? document_text(document, "%s, medians of %u runs", names[side], runs)
                              : names[side]);
    }
    document->title = document_text(document, "%s against %s", names[SIDE_B], names[SIDE_A]);
    for (size_t i = 0; i < comparison->warning_count; i++)
        document_add_notice(document, "warning", comparison->warnings[i], true);

    struct line_grids grids = {0};
    bool is_noise_unknown = false;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        const struct series *series = change->either;
        is_noise_unknown |= change->verdict == VERDICT_NOISE_UNKNOWN;
        if (series->sampled && !document->is_verbose)
            continue;
        if (!i || !series_same_section(series, change[-1].either)) {
            section_chapter_add(document, series->region, series->group);
            grids = line_grids_add(document, titles, COLUMNS);
        }
        describe_change(document, &grids, change);
    }
    describe_changed_time(document, comparison, SAMPLED_FUNCTION);
    describe_changed_time(document, comparison, SAMPLED_LIBRARY);
    for (size_t side = SIDE_A; side <= SIDE_B; side++)
        describe_side(document, document_text(document, "%s: %s", titles[side], names[side]),
                      comparison->results[side]);
    document_start_notes(document);
    if (is_noise_unknown)
        document_add_note(document, "note",
                          "To tell a change from noise, measure both sides with -r 5 or more.",
                          false);
    describe_rulings(document, &comparison->rulings);
}
