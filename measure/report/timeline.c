#include "report/timeline.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "analysis/export.h"
#include "document/sheets.h"
#include "document/words.h"
#include "report/line_protocol.h"
#include "report/report.h"
#include "results/csv.h"
#include "support/error.h"

static int flushed(const struct live_timeline *live, int result)
{
    if (fflush(live->stream) != 0 || ferror(live->stream))
        return error_from_errno("cannot write the timeline");
    return result;
}

int timeline_start(struct live_timeline *live, FILE *stream, enum output_format format,
                   const struct run *run)
{
    *live = (struct live_timeline){.format = format};
    live->decimals = ARENA_NEW(&live->arena, int *, run->group_count);
    live->has_titles = ARENA_NEW(&live->arena, bool, run->group_count);
    if (!live->decimals || !live->has_titles)
        return error_no_memory();
    for (size_t i = 0; run->group_count > 1 && i < run->group_count; i++)
        live->name_width = MAX(live->name_width, (int)strlen(run->groups[i].name));
    if (format == FORMAT_LINE_PROTOCOL)
        TRY(board_open(&live->board, run));
    return timeline_move(live, stream, true, run);
}

void timeline_close(struct live_timeline *live)
{
    board_close(&live->board);
    arena_release(&live->arena);
}

int timeline_move(struct live_timeline *live, FILE *stream, bool is_empty, const struct run *run)
{
    live->stream = stream;
    if (!is_empty)
        return 0;
    memset(live->has_titles, 0, run->group_count * sizeof *live->has_titles);
    if (live->format == FORMAT_CSV)
        result_csv_header(stream);
    return flushed(live, live->format == FORMAT_JSON ? result_stream_start(stream, run) : 0);
}

struct live_interval {
    struct live_timeline *live;
    const struct run *run;
    const struct section *section;
};

/* UTC, or nothing for a program, whose time since the start says more. */
static const char *clock_words(struct document *document, const struct live_interval *interval,
                               bool with_date)
{
    char text[32] = "";
    time_t seconds = (time_t)interval->section->wall_clock;
    struct tm parts;
    if (!interval->run->command && gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, with_date ? "%FT%TZ" : "%T", &parts);
    return document_text(document, "%s", text);
}

/* Below the total, each cgroup has a row in the same columns. */
static void add_rows(struct document *document, const struct timeline_grid *timeline,
                     const struct live_interval *interval, struct sheet *sheet)
{
    const struct section *section = interval->section;
    const char *clock = document->is_on_screen ? "" : clock_words(document, interval, true);
    timeline_grid_add_row(document, timeline, sheet, section->end_time, section->seconds);
    timeline->grid->rows->aside = clock;
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (sheet->columns[i].kind != SCOPE_CGROUP)
            continue;
        for (size_t j = 0; j < sheet->line_count; j++)
            sheet->lines[j].statistics[STAT_TOTAL] = sheet->lines[j].cells[i];
        timeline_grid_add_row(document, timeline, sheet, section->end_time, section->seconds);
        timeline->grid->rows[timeline->grid->row_count - 1].aside =
            document_text(document, "%s%s%s", clock, *clock ? "  " : "", sheet->columns[i].scope);
    }
}

/* Each interval is a document of its own. A column keeps the decimals of its first fraction. */
static void describe_interval(struct document *document, const void *subject)
{
    const struct live_interval *interval = subject;
    const struct section *section = interval->section;
    struct live_timeline *live = interval->live;
    const char *group = interval->run->groups[section->group].name;
    struct sheet sheet;
    document_check(document, sheet_of_section(&document->scratch, interval->run, section, &sheet));
    int **decimals = &live->decimals[section->group];
    bool is_first = !live->has_titles[section->group];
    live->has_titles[section->group] = true;
    if (is_first)
        document_add_chapter(document, timeline_title(document, group), CHAPTER_MAIN);
    if (!*decimals) {
        *decimals = document_need(document, ARENA_NEW(&live->arena, int, sheet.line_count));
        for (size_t i = 0; i < sheet.line_count; i++)
            (*decimals)[i] = -1;
    }
    struct timeline_grid timeline = timeline_grid_add(document, &sheet);
    add_rows(document, &timeline, interval, &sheet);
    struct grid *grid = timeline.grid;
    grid->is_continued = !is_first;
    /* A screen has no room for two times. */
    const char *time_of_day = clock_words(document, interval, false);
    for (size_t i = 0; document->is_on_screen && *time_of_day && i < grid->row_count; i++) {
        grid->corner = "UTC";
        grid->rows[i].label = time_of_day;
    }
    for (size_t i = 0; live->name_width && i < grid->row_count; i++)
        grid->rows[i].label =
            document_text(document, "%8s %-*s", grid->rows[i].label, live->name_width, group);
    for (size_t i = 0; i < grid->column_count; i++) {
        if ((*decimals)[i] < 0)
            (*decimals)[i] = value_decimals(&grid->rows->cells[i].value);
        grid->columns[i].decimals = (*decimals)[i];
    }
}

int timeline_add(struct live_timeline *live, const struct run *run, const struct section *interval)
{
    if (live->format == FORMAT_JSON)
        return flushed(live, result_stream_interval(live->stream, run, interval));
    if (live->format == FORMAT_CSV)
        return flushed(live, result_csv_section(live->stream, run, interval));
    if (live->format == FORMAT_LINE_PROTOCOL) {
        TRY(board_take(&live->board, interval));
        line_protocol_write(live->stream, &live->board);
        return flushed(live, 0);
    }
    return flushed(live, report_draw(live->stream, FORMAT_TEXT, describe_interval,
                                     &(struct live_interval){live, run, interval}));
}

int timeline_end(struct live_timeline *live, const struct cw_result *result)
{
    if (live->format == FORMAT_JSON)
        return flushed(live, result_stream_end(live->stream, result->runs[0]));
    if (live->format == FORMAT_CSV)
        return flushed(live, result_csv_body(live->stream, result));
    /* Its counters have been the totals all along. */
    if (live->format == FORMAT_LINE_PROTOCOL && live->board.scope_count)
        return flushed(live, 0);
    return flushed(
        live, report_write(live->stream, FORMAT_TEXT, &(struct ruled_result){.result = result}));
}
