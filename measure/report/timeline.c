#include "report/timeline.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/export.h"
#include "document/sheets.h"
#include "document/words.h"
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
    *live = (struct live_timeline){.stream = stream, .format = format};
    if (!(live->decimals = ARENA_NEW(&live->arena, int *, run->group_count)))
        return error_no_memory();
    for (size_t i = 0; run->group_count > 1 && i < run->group_count; i++)
        live->name_width = MAX(live->name_width, (int)strlen(run->groups[i].name));
    if (format == FORMAT_CSV)
        result_csv_header(stream);
    return flushed(live, format == FORMAT_JSON ? result_stream_start(stream, run) : 0);
}

struct live_interval {
    struct live_timeline *live;
    const struct run *run;
    const struct section *section;
};

/* Each interval is a document of one row. A column keeps the decimals of its first fraction. */
static void describe_interval(struct document *document, const void *subject)
{
    const struct live_interval *interval = subject;
    const struct section *section = interval->section;
    struct live_timeline *live = interval->live;
    const char *group = interval->run->groups[section->group].name;
    struct sheet sheet;
    document_check(document, sheet_of_section(&document->scratch, interval->run, section, &sheet));
    int **decimals = &live->decimals[section->group];
    bool is_first = !*decimals;
    if (is_first) {
        document_add_chapter(document, timeline_title(document, group), CHAPTER_MAIN);
        *decimals = document_need(document, ARENA_NEW(&live->arena, int, sheet.line_count));
        for (size_t i = 0; i < sheet.line_count; i++)
            (*decimals)[i] = -1;
    }
    struct timeline_grid timeline = timeline_grid_add(document, &sheet);
    timeline_grid_add_row(document, &timeline, &sheet, section->end_time, section->seconds);
    struct grid *grid = timeline.grid;
    grid->is_continued = !is_first;
    if (live->name_width)
        grid->rows->label =
            document_text(document, "%8s %-*s", grid->rows->label, live->name_width, group);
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
    return flushed(live, report_draw(live->stream, FORMAT_TEXT, describe_interval,
                                     &(struct live_interval){live, run, interval}));
}

int timeline_end(struct live_timeline *live, const struct cw_result *result)
{
    if (live->format == FORMAT_JSON)
        return flushed(live, result_stream_end(live->stream, result->runs[0]));
    if (live->format == FORMAT_CSV)
        return flushed(live, result_csv_body(live->stream, result));
    return flushed(
        live, report_write(live->stream, FORMAT_TEXT, &(struct ruled_result){.result = result}));
}
