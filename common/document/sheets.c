#include "document/sheets.h"

#include <math.h>

#include "document/words.h"
#include "support/status.h"
#include "support/text.h"

/* Two values show their own spread. Many get a row each, in a grid of their own. */
enum { MOST_WITHOUT_SPREAD = 2, MOST_SIDE_BY_SIDE = 18 };
enum { TOTAL_COLUMN, STATUS_COLUMN, MIN_COLUMN, MAX_COLUMN, MEAN_COLUMN, FIRST_SCOPE_COLUMN };

const char *section_words(struct document *document, const char *region, const char *group)
{
    return region ? document_text(document, "Region %s, group %s", region, group)
                  : document_text(document, "Group %s", group);
}

void section_chapter_add(struct document *document, const char *region, const char *group)
{
    document_add_chapter(document, section_words(document, region, group),
                         region ? CHAPTER_MINOR : CHAPTER_MAIN);
}

struct grid_cell percent_cell(struct document *document, const struct value *quality,
                              double percent)
{
    char text[64];
    text_format(text, sizeof text, "%.1f%%", percent);
    return (struct grid_cell){
        .text = document_text(document, "%s%s", quality ? value_mark(quality) : "", text)};
}

struct grid_cell quality_cell(struct document *document, const struct value *value)
{
    const char *words = document_need(document, quality_words(&document->arena, value));
    return (struct grid_cell){*words ? words : NULL, .style = CELL_DOUBTFUL};
}

/* A metric's name ends with its unit already. */
static const char *line_words(struct document *document, const struct sheet_line *line)
{
    return line->kind == LINE_EVENT && line->unit
               ? document_text(document, "%s [%s]", line->name, line->unit)
               : document_text(document, "%s", line->name);
}

struct line_grids line_grids_add(struct document *document, const char *const *titles, size_t count)
{
    struct line_grids grids;
    for (enum line_kind kind = LINE_EVENT; kind <= LINE_METRIC; kind++) {
        grids.of_kind[kind] =
            document_add_grid(document, kind == LINE_EVENT ? "Event" : "Metric", titles, count);
        grids.of_kind[kind]->has_like_columns = true;
    }
    grids.tree = share_tree_add(document, titles, count);
    return grids;
}

struct grid_row *line_grids_add_row(struct document *document, const struct line_grids *grids,
                                    const struct sheet_line *line)
{
    if (line->share.path)
        return share_tree_add_row(document, grids->tree, line);
    return document_add_row(document, grids->of_kind[line->kind], line_words(document, line));
}

void row_add_bar(struct document *document, struct grid_row *row, const char *name,
                 const struct value *value)
{
    if (value->status)
        *DOCUMENT_APPEND(document, row->bars, row->bar_count) =
            (struct grid_bar){name, value_cell(value).value};
}

bool line_is_shown(const struct sheet *sheet, const struct sheet_line *line)
{
    enum cw_status total = line->statistics[STAT_TOTAL].status;
    bool shown = status_has_number(total) || total == CW_STATUS_UNDEFINED;
    for (size_t i = 0; !shown && i < sheet->column_count; i++)
        shown = status_has_number(line->cells[i].status);
    return shown && !line->is_restated && !line->is_helper;
}

const char **scope_titles(struct document *document, const struct sheet *sheet)
{
    const char **titles = DOCUMENT_NEW(document, const char *, sheet->column_count);
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        titles[i] = column->kind != SCOPE_CPU && column->cpu >= 0
                        ? document_text(document, "%s@cpu%d", column->scope, column->cpu)
                        : document_text(document, "%s", column->scope);
    }
    return titles;
}

static void describe_line(struct document *document, const struct line_grids *grids,
                          const struct sheet *sheet, const struct sheet_line *line,
                          const char **scopes)
{
    struct grid_row *row = line_grids_add_row(document, grids, line);
    row->cells[TOTAL_COLUMN] = value_cell(&line->statistics[STAT_TOTAL]);
    row->cells[STATUS_COLUMN] = quality_cell(document, &line->statistics[STAT_TOTAL]);
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (sheet->column_count <= MOST_SIDE_BY_SIDE)
            row->cells[FIRST_SCOPE_COLUMN + i] = value_cell(&line->cells[i]);
        if (sheet->columns[i].kind != SCOPE_BOX)
            row_add_bar(document, row, scopes[i], &line->cells[i]);
    }
    if (row->bar_count <= MOST_WITHOUT_SPREAD)
        return;
    row->cells[MIN_COLUMN] = value_cell(&line->statistics[STAT_MIN]);
    row->cells[MAX_COLUMN] = value_cell(&line->statistics[STAT_MAX]);
    row->cells[MEAN_COLUMN] = value_cell(&line->statistics[STAT_MEAN]);
}

static void describe_scopes(struct document *document, const struct sheet *sheet,
                            const char **scopes)
{
    struct grid *grid = document_add_grid(document, "Scope", NULL, sheet->line_count);
    grid->fold_title = document_text(document, "The values of all %zu scopes", sheet->column_count);
    for (size_t i = 0; i < sheet->column_count; i++)
        document_add_row(document, grid, scopes[i]);
    for (size_t column = 0; column < sheet->line_count; column++) {
        const struct sheet_line *line = &sheet->lines[column];
        grid->columns[column].title = line_words(document, line);
        for (size_t i = 0; line_is_shown(sheet, line) && i < sheet->column_count; i++)
            grid->rows[i].cells[column] = value_cell(&line->cells[i]);
    }
}

void describe_sheet(struct document *document, const struct sheet *sheet)
{
    const char **scopes = scope_titles(document, sheet);
    size_t beside = sheet->column_count <= MOST_SIDE_BY_SIDE ? sheet->column_count : 0;
    /* The total comes first, so that a line that has nothing else stays close to its name. */
    const char *titles[FIRST_SCOPE_COLUMN + MOST_SIDE_BY_SIDE] = {"total", "status", "min", "max",
                                                                  "mean"};
    for (size_t i = 0; i < beside; i++)
        titles[FIRST_SCOPE_COLUMN + i] = scopes[i];
    struct line_grids grids = line_grids_add(document, titles, FIRST_SCOPE_COLUMN + beside);
    for (size_t i = 0; beside && i < LENGTH(grids.of_kind); i++)
        grids.of_kind[i]->columns[FIRST_SCOPE_COLUMN].starts_block = true;
    if (beside)
        grids.tree->grid->columns[FIRST_SCOPE_COLUMN].starts_block = true;
    for (size_t i = 0; i < sheet->line_count; i++)
        if (line_is_shown(sheet, &sheet->lines[i]))
            describe_line(document, &grids, sheet, &sheet->lines[i], scopes);
    share_tree_finish(document, grids.tree, sheet->lines, sheet->line_count);
    if (beside < sheet->column_count)
        describe_scopes(document, sheet, scopes);
    document_check(document, footnotes_add_sheet(&document->footnotes, sheet));
}

/* What this machine rules out is the same in each interval, so the columns stay in place. */
static bool changes_over_time(const struct sheet_line *line)
{
    enum cw_status status = line->statistics[STAT_TOTAL].status;
    return status && !status_is_refusal(status) && line->role != ROLE_RUNTIME;
}

const char *timeline_title(struct document *document, const char *group)
{
    return document_text(document, "Timeline of group %s, totals", group);
}

struct timeline_grid timeline_grid_add(struct document *document, const struct sheet *sheet)
{
    const char **titles = DOCUMENT_NEW(document, const char *, sheet->line_count);
    const char **names = DOCUMENT_NEW(document, const char *, sheet->line_count);
    size_t count = 0;
    size_t restated = 0;
    for (size_t i = 0; i < sheet->line_count; i++)
        restated += sheet->lines[i].is_restated;
    /* The one metric that a profile adds to a list of events does not take their place. */
    for (int kind = LINE_METRIC; kind >= LINE_EVENT && (!count || (count == 1 && restated == 1));
         kind--) {
        bool has_metric = count;
        for (size_t i = 0; i < sheet->line_count; i++) {
            const struct sheet_line *line = &sheet->lines[i];
            if ((int)line->kind == kind && changes_over_time(line) &&
                !(has_metric && line->is_restated)) {
                names[count] = document_text(document, "%s", line->name);
                titles[count++] = line_words(document, line);
            }
        }
    }
    struct grid *grid = document_add_grid(document, "time [s]", titles, count);
    grid->is_timeline = true;
    grid->fold_title = "The values of each interval";
    return (struct timeline_grid){grid, names};
}

void timeline_grid_add_row(struct document *document, const struct timeline_grid *timeline,
                           const struct sheet *sheet, double end_time, double seconds)
{
    char label[64];
    text_format(label, sizeof label, "%.3f", end_time);
    struct grid_row *row = document_add_row(document, timeline->grid, label);
    row->start = fmax(end_time - seconds, 0);
    row->end = end_time;
    for (size_t i = 0; i < timeline->grid->column_count; i++) {
        const struct sheet_line *line = sheet_find_line(sheet, timeline->names[i]);
        if (!line)
            continue;
        row->cells[i] = value_cell(&line->statistics[STAT_TOTAL]);
        document_add_footnote(document, line->name, &line->statistics[STAT_TOTAL]);
    }
}
