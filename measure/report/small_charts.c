/* The charts that a page makes of a grid: bars beside a row, and a timeline's curves. */
#include <math.h>

#include "document/words.h"
#include "report/drawers.h"
#include "report/markup.h"
#include "support/status.h"

enum {
    FEW_BARS = 16,
    MOST_BARS_APART = 64,
    MOST_BARS_NAMED = 1024,
    BAR_PITCH = 10,
    BAR_HEIGHT = 20
};

/* A curve's picture, and the edges of its plot. */
static const double width = 340, height = 130, left = 2, right = 338, top = 18, bottom = 110;

/* Bars start at zero, so that equal ones mean balance. A value without a number is a pale block. */
void draw_bars(struct document *document, FILE *stream, const struct grid_row *row)
{
    size_t count = row->bar_count, bar_width = count <= MOST_BARS_APART ? BAR_PITCH - 2 : BAR_PITCH;
    double highest = 0;
    for (size_t i = 0; i < count; i++)
        if (status_has_number(row->bars[i].value.status))
            highest = fmax(highest, fabs(row->bars[i].value.number));
    markup(stream,
           "<svg class=\"bars %s\" style=\"--bars:%zu\" viewBox=\"0 0 %zu %zu\" "
           "preserveAspectRatio=\"none\">",
           count <= FEW_BARS ? "few" : "", count, count * BAR_PITCH, (size_t)BAR_HEIGHT);
    for (size_t i = 0; i < count; i++) {
        const struct value *value = &row->bars[i].value;
        bool is_known = status_has_number(value->status);
        double size = is_known ? fmax(0.5, BAR_HEIGHT * fabs(value->number) / highest) : BAR_HEIGHT;
        fputs(is_known ? "<rect" : "<rect class=\"gap\"", stream);
        markup(stream, " x=\"%zu\" y=\"%f\" width=\"%zu\" height=\"%f\">", i * BAR_PITCH,
               BAR_HEIGHT - size, bar_width, size);
        if (count <= MOST_BARS_NAMED)
            markup(stream, "<title>%s: %s</title>", row->bars[i].name,
                   value_words(&document->scratch, value, -1));
        fputs("</rect>", stream);
    }
    fputs("</svg>", stream);
    arena_release(&document->scratch);
}

/* What a curve's axes span. */
struct curve_range {
    double lowest, highest, end_time;
};

/* A step for each interval, and a break wherever one has no number. */
static void draw_steps(FILE *stream, const struct grid *grid, size_t column,
                       const struct curve_range *range)
{
    double x_scale = (right - left) / fmax(range->end_time, 1e-9), pen_x = -1;
    double span = range->highest - range->lowest;
    fputs("<path class=\"curve\" d=\"", stream);
    for (const struct grid_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        const struct value *value = &row->cells[column].value;
        if (!status_has_number(value->status)) {
            pen_x = -1;
            continue;
        }
        double from = left + row->start * x_scale;
        double y =
            bottom - (span > 0 ? (value->number - range->lowest) / span : 0) * (bottom - top);
        if (fabs(from - pen_x) < 0.5)
            markup(stream, "V%f", y);
        else
            markup(stream, "M%f %f", from, y);
        pen_x = left + row->end * x_scale;
        markup(stream, "H%f", pen_x);
    }
    fputs("\"/>", stream);
}

static void draw_curve(struct document *document, FILE *stream, const struct grid *grid,
                       size_t column)
{
    struct arena *arena = &document->arena;
    struct value quality = {.status = CW_STATUS_MEASURED, .coverage = 1};
    struct curve_range range = {0};
    size_t missing = 0;
    for (const struct grid_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        const struct value *value = &row->cells[column].value;
        range.end_time = fmax(range.end_time, row->end);
        missing += !status_has_number(value->status);
        if (status_has_number(value->status)) {
            value_absorb_quality(&quality, value);
            range.lowest = fmin(range.lowest, value->number);
            range.highest = fmax(range.highest, value->number);
        }
    }
    if (missing == grid->row_count)
        return;
    markup(stream, "<figure><figcaption>%s <span class=\"marked\">%s %s</span></figcaption>\n",
           grid->columns[column].title, quality_words(arena, &quality),
           missing ? document_text(document, "no number in %zu of %zu", missing, grid->row_count)
                   : NULL);
    markup(stream, "<svg viewBox=\"0 0 %f %f\"><path class=\"rule\" d=\"M%f %fH%fM%f %fH%f\"/>",
           width, height, left, top, right, left, bottom, right);
    markup_text(stream, "faint", left, top - 5, number_words(arena, range.highest, -1));
    markup_text(stream, "faint", left, bottom + 15, number_words(arena, range.lowest, -1));
    markup_text(stream, "faint end", right, bottom + 15,
                document_text(document, "%.4g s", range.end_time));
    draw_steps(stream, grid, column, &range);
    fputs("</svg></figure>\n", stream);
}

void draw_curves(struct document *document, FILE *stream, const struct grid *grid)
{
    fputs("<div class=\"timelines\">\n", stream);
    for (size_t i = 0; i < grid->column_count; i++)
        draw_curve(document, stream, grid, i);
    fputs("</div>\n", stream);
}
