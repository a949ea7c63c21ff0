#include "view/timeline.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/export.h"
#include "cli/message.h"
#include "results/csv.h"
#include "support/error.h"
#include "support/status.h"
#include "view/run_view.h"
#include "view/words.h"

enum { TIME_WIDTH = 8, CELL_WIDTH = 12, NARROW_CELL_WIDTH = 8 };

static int flushed(const struct timeline_view *view, int result)
{
    if (fflush(view->stream) != 0 || ferror(view->stream))
        return error_from_errno("cannot write the timeline");
    return result;
}

int timeline_start(struct timeline_view *view, FILE *stream, enum output_format format,
                   const struct run *run)
{
    *view = (struct timeline_view){.stream = stream, .format = format};
    for (size_t i = 0; run->group_count > 1 && i < run->group_count; i++)
        view->name_width = MAX(view->name_width, 1 + (int)strlen(run->groups[i].name));
    if (format == FORMAT_CSV)
        result_csv_header(stream);
    return flushed(view, format == FORMAT_JSON ? result_stream_start(stream, run) : 0);
}

/* What this machine rules out is the same in each interval, so the columns stay in place. */
static bool is_countable(const struct sheet_line *line)
{
    enum cw_status status = line->statistics[STAT_TOTAL].status;
    return status && !status_is_refusal(status) && strcmp(line->name, "Runtime [s]") != 0;
}

/* The metrics, or the events where there are none. */
static size_t choose_lines(const struct sheet *sheet, const struct sheet_line **chosen)
{
    size_t count = 0;
    for (int kind = LINE_METRIC; kind >= LINE_EVENT && !count; kind--)
        for (size_t i = 0; i < sheet->line_count; i++)
            if ((int)sheet->lines[i].kind == kind && is_countable(&sheet->lines[i]))
                chosen[count++] = &sheet->lines[i];
    return count;
}

/* The columns of one group. */
struct columns {
    struct arena arena;
    const struct sheet_line **lines;
    size_t count;
    int indent, line_width;
    int numbered_width; /* if the names do not fit, and numbers stand for them; else 0 */
};

static int column_width(struct columns *columns, size_t column)
{
    if (columns->numbered_width)
        return columns->numbered_width;
    return MAX(CELL_WIDTH, (int)strlen(line_words(&columns->arena, columns->lines[column])));
}

static void fit_columns(struct columns *columns)
{
    int room = columns->line_width - columns->indent, needed = 0;
    for (size_t i = 0; i < columns->count; i++)
        needed += 1 + column_width(columns, i);
    if (columns->count && needed > room)
        columns->numbered_width =
            MAX(NARROW_CELL_WIDTH, MIN(CELL_WIDTH, room / (int)columns->count - 1));
}

/* Gives up digits to stay in its column. */
static const char *cell_words(struct arena *arena, const struct value *value, int width)
{
    const char *words = value_words(arena, value), *mark = *words == '~' ? "~" : "";
    if (!status_has_number(value->status))
        return (int)strlen(words) > width ? "-" : words;
    for (int digits = width; digits && (int)strlen(words) > width; digits--)
        words = format_text(arena, "%s%.*g", mark, digits, value->number);
    return words;
}

/* Cells that do not fit go on below the first. */
static void print_cells(FILE *stream, struct columns *columns, const char *lead, const char **cells)
{
    const char *text = format_text(&columns->arena, "%-*s", columns->indent, lead);
    for (size_t i = 0, used = (size_t)columns->indent; i < columns->count; i++) {
        int width = column_width(columns, i);
        if (i && (int)used + 1 + width > columns->line_width) {
            text = format_text(&columns->arena, "%s\n%*s", text, columns->indent, "");
            used = (size_t)columns->indent;
        }
        text = format_text(&columns->arena, "%s %*s", text, width, cells[i]);
        used += 1 + (size_t)width;
    }
    fprintf(stream, "%s\n", text);
}

static void print_titles(FILE *stream, struct columns *columns, const char *group_name)
{
    struct arena *arena = &columns->arena;
    const char **titles = allocated(ARENA_NEW(arena, const char *, columns->count));
    print_heading(stream, format_text(arena, "Timeline of group %s, totals", group_name));
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = line_words(arena, columns->lines[i]);
        titles[i] = columns->numbered_width ? format_text(arena, "[%zu]", i + 1) : name;
        if (columns->numbered_width)
            fprintf(stream, "%s %s\n", titles[i], name);
    }
    print_cells(stream, columns, "time [s]", titles);
}

void timeline_print_line(struct timeline_view *view, const char *group_name, size_t group,
                         double end_time, const struct sheet *sheet)
{
    struct columns columns = {.indent = TIME_WIDTH + view->name_width,
                              .line_width = (int)line_width(view->stream)};
    struct arena *arena = &columns.arena;
    columns.lines = allocated(ARENA_NEW(arena, const struct sheet_line *, sheet->line_count));
    columns.count = choose_lines(sheet, columns.lines);
    fit_columns(&columns);
    if (group >= view->headed_groups) {
        print_titles(view->stream, &columns, group_name);
        view->headed_groups = group + 1;
    }
    const char **cells = allocated(ARENA_NEW(arena, const char *, columns.count));
    for (size_t i = 0; i < columns.count; i++)
        cells[i] =
            cell_words(arena, &columns.lines[i]->statistics[STAT_TOTAL], column_width(&columns, i));
    print_cells(view->stream, &columns,
                format_text(arena, "%*.3f%s%s", TIME_WIDTH, end_time, view->name_width ? " " : "",
                            view->name_width ? group_name : ""),
                cells);
    arena_release(arena);
}

int timeline_add(struct timeline_view *view, const struct run *run, const struct section *interval)
{
    if (view->format == FORMAT_JSON)
        return flushed(view, result_stream_interval(view->stream, run, interval));
    if (view->format == FORMAT_CSV)
        return flushed(view, result_csv_section(view->stream, run, interval));
    struct arena arena = {0};
    struct sheet sheet;
    or_die(sheet_of_section(&arena, run, interval, &sheet));
    timeline_print_line(view, run->groups[interval->group].name, interval->group,
                        interval->end_time, &sheet);
    arena_release(&arena);
    return flushed(view, 0);
}

int timeline_end(struct timeline_view *view, const struct run *run)
{
    if (view->format == FORMAT_JSON)
        return flushed(view, result_stream_end(view->stream, run));
    if (view->format == FORMAT_TEXT)
        print_run_totals(view->stream, run);
    for (size_t i = 0; view->format == FORMAT_CSV && i < run->section_count; i++)
        if (!run->sections[i].is_interval)
            TRY(result_csv_section(view->stream, run, &run->sections[i]));
    return flushed(view, view->format == FORMAT_CSV ? result_csv_findings(view->stream, run) : 0);
}
