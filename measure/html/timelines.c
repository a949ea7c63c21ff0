#include <math.h>

#include "analysis/merge.h"
#include "cli/message.h"
#include "html/markup.h"
#include "html/page.h"
#include "html/parts.h"
#include "support/status.h"
#include "view/words.h"

static const double width = 340, height = 130, left = 2, right = 338, top = 18, bottom = 110;

/* One group's intervals: values[interval * line_count + line] is a total. */
struct series {
    struct sheet first;
    const struct topic **intervals;
    struct value *values;
    size_t count;
    double end_time;
};

static struct series series_of(struct arena *arena, const struct job *job, size_t group)
{
    struct series series = {
        .intervals = allocated(ARENA_NEW(arena, const struct topic *, job->topic_count))};
    for (size_t i = 0; i < job->topic_count; i++)
        if (job->topics[i].is_interval && job->topics[i].group_number == group)
            series.intervals[series.count++] = &job->topics[i];
    if (!series.count)
        return series;
    or_die(sheet_by_rank(arena, series.intervals[0], &series.first));
    size_t lines = series.first.line_count;
    series.values = allocated(ARENA_NEW(arena, struct value, series.count * lines));
    for (size_t i = 0; i < series.count; i++) {
        struct arena scratch = {0};
        struct sheet sheet;
        or_die(sheet_by_rank(&scratch, series.intervals[i], &sheet));
        for (size_t line = 0; line < lines; line++) {
            const struct sheet_line *about = &series.first.lines[line];
            const struct sheet_line *found = sheet_find_line(&sheet, about->name);
            struct value *value = &series.values[i * lines + line];
            if (found)
                *value = found->statistics[STAT_TOTAL];
            /* Caveats were joined in the scratch memory. */
            if (status_has_number(value->status))
                value->note = about->caveats;
        }
        series.end_time = fmax(series.end_time, series.intervals[i]->end_time);
        arena_release(&scratch);
    }
    return series;
}

static const struct value *value_at(const struct series *series, size_t interval, size_t line)
{
    return &series->values[interval * series->first.line_count + line];
}

/* A step for each interval, and a break wherever one has no number. */
static void draw_curve(FILE *stream, const struct series *series, size_t line, double lowest,
                       double highest)
{
    double x_scale = (right - left) / fmax(series->end_time, 1e-9), pen_x = -1;
    fputs("<path class=\"curve\" d=\"", stream);
    for (size_t i = 0; i < series->count; i++) {
        const struct topic *interval = series->intervals[i];
        const struct value *value = value_at(series, i, line);
        if (!status_has_number(value->status)) {
            pen_x = -1;
            continue;
        }
        double from = left + fmax(interval->end_time - interval->seconds, 0) * x_scale;
        double part = highest > lowest ? (value->number - lowest) / (highest - lowest) : 0;
        double y = bottom - part * (bottom - top);
        if (fabs(from - pen_x) < 0.5)
            markup(stream, "V%f", y);
        else
            markup(stream, "M%f %f", from, y);
        pen_x = left + interval->end_time * x_scale;
        markup(stream, "H%f", pen_x);
    }
    fputs("\"/>", stream);
}

static void draw_line(FILE *stream, struct arena *arena, const struct series *series, size_t line,
                      struct footnotes *footnotes)
{
    const struct sheet_line *about = &series->first.lines[line];
    struct value quality = {.status = CW_STATUS_MEASURED, .coverage = 1};
    double lowest = 0, highest = 0;
    size_t missing = 0;
    for (size_t i = 0; i < series->count; i++) {
        const struct value *value = value_at(series, i, line);
        footnotes_add(footnotes, about->name, value);
        missing += !status_has_number(value->status);
        if (status_has_number(value->status)) {
            value_absorb_quality(&quality, value);
            lowest = fmin(lowest, value->number);
            highest = fmax(highest, value->number);
        }
    }
    if (missing == series->count)
        return;
    markup(stream, "<figure><figcaption>%s <span class=\"marked\">%s %s</span></figcaption>\n",
           line_words(arena, about), quality_words(arena, &quality),
           missing ? format_text(arena, "no number in %zu of %zu", missing, series->count) : NULL);
    markup(stream, "<svg viewBox=\"0 0 %f %f\"><path class=\"rule\" d=\"M%f %fH%fM%f %fH%f\"/>",
           width, height, left, top, right, left, bottom, right);
    markup(stream, "<text class=\"faint\" x=\"%f\" y=\"%f\">%s</text>", left, top - 5,
           number_words(arena, highest));
    markup(stream, "<text class=\"faint\" x=\"%f\" y=\"%f\">%s</text>", left, bottom + 15,
           number_words(arena, lowest));
    markup(stream, "<text class=\"faint end\" x=\"%f\" y=\"%f\">%s</text>", right, bottom + 15,
           format_text(arena, "%.4g s", series->end_time));
    draw_curve(stream, series, line, lowest, highest);
    fputs("</svg></figure>\n", stream);
}

static void draw_group(FILE *stream, struct arena *arena, const struct series *series)
{
    struct footnotes footnotes = {0};
    const enum line_kind kinds[] = {LINE_METRIC, LINE_EVENT};
    fputs("<div class=\"timelines\">\n", stream);
    for (size_t k = 0; k < LENGTH(kinds); k++)
        for (size_t line = 0; line < series->first.line_count; line++)
            if (series->first.lines[line].kind == kinds[k])
                draw_line(stream, arena, series, line, &footnotes);
    fputs("</div>\n", stream);
    for (size_t i = 0; i < series->count; i++)
        footnotes_add(&footnotes, "Some intervals",
                      &(struct value){.status = CW_STATUS_MEASURED,
                                      .coverage = 1,
                                      .note = series->intervals[i]->parts->section->note});
    html_footnotes(stream, &footnotes);
}

void page_timelines(struct page *page, const struct job *job)
{
    for (size_t group = 0; group < job->group_count; group++) {
        struct arena arena = {0};
        struct series series = series_of(&arena, job, group);
        if (series.count) {
            page_chapter(page, format_text(&arena, "Timeline of %s", series.intervals[0]->group));
            markup(page->stream, "<p class=\"faint\">The totals of %zu intervals.</p>\n",
                   series.count);
            draw_group(page->stream, &arena, &series);
        }
        arena_release(&arena);
    }
}
