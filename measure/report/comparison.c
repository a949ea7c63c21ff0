/* What changed from one result to another, and how the rules of --fail-if fared. */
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
    enum cell_style style = change->verdict == VERDICT_CHANGED ? CELL_STRONG : CELL_PLAIN;
    row->cells[CHANGE] = (struct grid_cell){change_words(document, change), .style = style};
    row->cells[VERDICT] = (struct grid_cell){verdict_name(change->verdict), .style = style};
    row->cells[QUALITY] = quality_cell(document, &change->difference);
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
        if (!i || !series_same_section(series, change[-1].either)) {
            section_chapter_add(document, series->region, series->group);
            grids = line_grids_add(document, titles, COLUMNS);
        }
        describe_change(document, &grids, change);
        is_noise_unknown |= change->verdict == VERDICT_NOISE_UNKNOWN;
    }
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
