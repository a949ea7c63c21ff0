#include "roofline/chart.h"

#include <math.h>

#include "cli/message.h"
#include "html/assets.h"
#include "html/markup.h"
#include "roofline/tables.h"
#include "support/error.h"
#include "support/status.h"
#include "support/text.h"
#include "view/run_view.h"
#include "view/words.h"

enum { MOST_CHARTS = 16, MOST_IN_LEGEND = 7, LONGEST_NAME = 30, LONGEST_TITLE = 100, COLOURS = 6 };

static const double width = 900, height = 520;
static const double plot_left = 70, plot_right = 620, plot_top = 60, plot_bottom = 450;
static const double legend_left = 640, legend_step = 18;

/* Logarithmic, from one power of ten to another. */
struct axis {
    int low, high;
    double from, to;
};

struct chart {
    FILE *stream;
    struct arena *arena;
    struct axis x, y;       /* FLOP/Byte, MFLOP/s */
    double peak, bandwidth; /* the highest of each, in millions */
    double legend_y;
};

static double position(const struct axis *axis, double value)
{
    double part = (log10(value) - axis->low) / (axis->high - axis->low);
    return axis->from + fmin(fmax(part, 0), 1) * (axis->to - axis->from);
}

static void include(struct axis *axis, double value)
{
    double exponent = fmin(fmax(log10(value), -12), 15), margin = 0.1;
    axis->low = (int)fmin(axis->low, floor(exponent - margin));
    axis->high = (int)fmax(axis->high, ceil(exponent + margin));
}

static bool can_draw(const struct roofline_point *point)
{
    const struct value *intensity = &point->figures[ROOFLINE_INTENSITY];
    return point->binding && status_has_number(intensity->status) && intensity->number > 0;
}

static void fit_axes(struct chart *chart, const struct run *run,
                     const struct roofline_point *points, size_t count)
{
    chart->x = (struct axis){-2, 2, plot_left, plot_right};
    chart->y = (struct axis){100, -100, plot_bottom, plot_top};
    for (size_t i = 0; i < run->ceiling_count; i++) {
        const struct ceiling *ceiling = &run->ceilings[i];
        double *highest = ceiling->is_bandwidth ? &chart->bandwidth : &chart->peak;
        *highest = fmax(*highest, 1e-6 * ceiling->rate);
        include(&chart->y, (ceiling->is_bandwidth ? 3e-8 : 1e-6) * ceiling->rate);
    }
    for (size_t i = 0; i < count; i++) {
        if (can_draw(&points[i])) {
            include(&chart->x, points[i].figures[ROOFLINE_INTENSITY].number);
            include(&chart->y, points[i].figures[ROOFLINE_FLOPS].number);
        }
    }
}

static void draw_line(FILE *stream, const char *style, double x1, double y1, double x2, double y2)
{
    markup(stream, "<path class=\"%s\" d=\"M%f %fL%f %f\"/>\n", style, x1, y1, x2, y2);
}

static void draw_text(FILE *stream, const char *style, double x, double y, const char *text)
{
    markup(stream, "<text class=\"%s\" x=\"%f\" y=\"%f\">%s</text>\n", style, x, y, text);
}

static void draw_axes(const struct chart *chart)
{
    FILE *stream = chart->stream;
    for (int exponent = chart->x.low; exponent <= chart->x.high; exponent++) {
        double value = pow(10, exponent), x = position(&chart->x, value);
        draw_line(stream, "rule", x, plot_top, x, plot_bottom);
        draw_text(stream, "faint middle", x, plot_bottom + 18,
                  format_text(chart->arena, "%g", value));
    }
    for (int exponent = chart->y.low; exponent <= chart->y.high; exponent++) {
        double value = pow(10, exponent), y = position(&chart->y, value);
        draw_line(stream, "rule", plot_left, y, plot_right, y);
        draw_text(stream, "faint end", plot_left - 8, y + 4,
                  format_text(chart->arena, "%g", value / 1000));
    }
    draw_text(stream, "middle", (plot_left + plot_right) / 2, plot_bottom + 40,
              "Intensity [FLOP/Byte]");
    markup(stream, "<text class=\"middle\" transform=\"translate(18 %f) rotate(-90)\">%s</text>\n",
           (plot_top + plot_bottom) / 2, "Performance [GFLOP/s]");
}

static const char *shortened(struct arena *arena, const char *text, size_t most_bytes)
{
    size_t length = 0;
    while (text[length] && (length < most_bytes || (text[length] & 0xC0) == 0x80))
        length++;
    return format_text(arena, "%.*s%s", (int)length, text, text[length] ? "…" : "");
}

static void add_legend(struct chart *chart, const char *style, const char *text)
{
    draw_text(chart->stream, style, legend_left + 30, chart->legend_y + 4, text);
    chart->legend_y += legend_step;
}

static void draw_ceiling(struct chart *chart, const struct ceiling *ceiling, size_t index)
{
    double rate = 1e-6 * ceiling->rate;
    double left = pow(10, chart->x.low), right = pow(10, chart->x.high);
    double y_left = rate, y_right = rate;
    if (ceiling->is_bandwidth) {
        left = fmax(left, pow(10, chart->y.low) / rate);
        right = fmin(right, chart->peak / rate);
        y_left *= left;
        y_right *= right;
    } else {
        left = rate / chart->bandwidth;
    }
    const char *style = format_text(chart->arena, "ceiling colour%zu", index % COLOURS);
    double x1 = position(&chart->x, left), y1 = position(&chart->y, y_left);
    draw_line(chart->stream, style, x1, y1, position(&chart->x, right),
              position(&chart->y, y_right));
    if (!ceiling->is_bandwidth)
        draw_text(chart->stream, "faint end", plot_right - 4, y1 - 5, ceiling->name);
    draw_line(chart->stream, style, legend_left, chart->legend_y, legend_left + 22,
              chart->legend_y);
    add_legend(chart, "",
               format_text(chart->arena, "%s: %s %s", ceiling->name,
                           roofline_number(chart->arena, rate / 1000),
                           ceiling->is_bandwidth ? "GBytes/s" : "GFLOP/s"));
}

static void draw_marker(const struct chart *chart, const struct roofline_point *point, double x,
                        double y, size_t number)
{
    bool measured = point->figures[ROOFLINE_SHARE].status == CW_STATUS_MEASURED;
    markup(chart->stream,
           "<g class=\"point %s\"><title>%s</title><circle cx=\"%f\" cy=\"%f\" r=\"%f\"/>",
           measured ? "solid" : "hollow", roofline_point_name(point), x, y, number ? 8.0 : 3.5);
    if (number)
        draw_text(chart->stream, "middle", x, y + 4, format_text(chart->arena, "%zu", number));
    fputs("</g>\n", chart->stream);
}

static void explain_point(struct chart *chart, const struct roofline_point *point, size_t number)
{
    const struct value *share = &point->figures[ROOFLINE_SHARE];
    const char *status = cw_status_name(share->status);
    if (can_draw(point))
        draw_marker(chart, point, legend_left + 11, chart->legend_y, number);
    add_legend(chart, "", shortened(chart->arena, roofline_point_name(point), LONGEST_NAME));
    chart->legend_y -= 3;
    add_legend(chart, "faint",
               point->binding ? format_text(chart->arena, "%.0f%% of %s, %s%s", share->number,
                                            point->binding->name, status,
                                            can_draw(point) ? "" : "; off the chart")
                              : format_text(chart->arena, "not placed: %s", status));
    chart->legend_y += 3;
}

static void draw_points(struct chart *chart, const struct roofline_point *points, size_t count)
{
    /* Backwards, so that the numbered ones lie on top. */
    for (size_t i = count; i-- > 0;)
        if (can_draw(&points[i]))
            draw_marker(chart, &points[i],
                        position(&chart->x, points[i].figures[ROOFLINE_INTENSITY].number),
                        position(&chart->y, points[i].figures[ROOFLINE_FLOPS].number),
                        i < MOST_IN_LEGEND ? i + 1 : 0);
    chart->legend_y += legend_step / 2;
    for (size_t i = 0; i < count && i < MOST_IN_LEGEND; i++)
        explain_point(chart, &points[i], i + 1);
    if (count > MOST_IN_LEGEND)
        add_legend(chart, "faint",
                   format_text(chart->arena, "and %zu more regions", count - MOST_IN_LEGEND));
}

static void draw_titles(const struct chart *chart, const struct run *run)
{
    struct arena *arena = chart->arena;
    const char *command = run->command ? allocated(text_shell_line(arena, run->command)) : NULL;
    draw_text(chart->stream, "title", plot_left, 24,
              command ? shortened(arena, command, LONGEST_TITLE) : "Ceilings");
    draw_text(chart->stream, "faint", plot_left, 44,
              format_text(arena, "%s of %s: %s", roofline_subject(arena, run), run->host,
                          machine_words(arena, run)));
    for (size_t i = 0; i < run->notice_count; i++) {
        if (run->notices[i].is_warning) {
            draw_text(chart->stream, "warning", plot_left, height - 8,
                      shortened(arena, allocated(notice_text(arena, &run->notices[i])),
                                LONGEST_TITLE + LONGEST_NAME));
            break;
        }
    }
}

static void draw_chart(FILE *stream, const struct run *run)
{
    struct arena arena = {0};
    struct chart chart = {stream, &arena, .legend_y = plot_top + 6};
    struct roofline_point *points;
    size_t count;
    or_die(roofline_place(&arena, run, &points, &count));
    fit_axes(&chart, run, points, count);
    draw_titles(&chart, run);
    draw_axes(&chart);
    for (size_t i = 0; i < run->ceiling_count; i++)
        draw_ceiling(&chart, &run->ceilings[i], i);
    draw_points(&chart, points, count);
    arena_release(&arena);
}

void roofline_draw(FILE *stream, const struct run *run)
{
    markup(stream,
           "<svg class=\"roofline\" role=\"img\" aria-label=\"Roofline\" viewBox=\"0 0 %f %f\">\n",
           width, height);
    draw_chart(stream, run);
    fputs("</svg>\n", stream);
}

int roofline_write_svg(FILE *stream, const struct cw_result *result)
{
    const struct run *runs[MOST_CHARTS];
    size_t count = 0;
    for (size_t i = 0; i < result->run_count && count < MOST_CHARTS; i++)
        if (result->runs[i]->ceiling_count && !result->runs[i]->repeat)
            runs[count++] = result->runs[i];
    if (!count)
        return error_set(EINVAL, "an SVG file shows the roofline, and this result has no ceilings; "
                                 "measure it with --roofline");
    double whole = height * (double)count;
    markup(
        stream,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"roofline\" width=\"%f\" height=\"%f\" "
        "viewBox=\"0 0 %f %f\">\n<title>Roofline</title>\n",
        width, whole, width, whole);
    fprintf(stream, "<style>\n%s%s</style>\n", asset_colours_css, asset_chart_css);
    fputs("<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n", stream);
    for (size_t i = 0; i < count; i++) {
        markup(stream, "<g transform=\"translate(0 %f)\">\n", height * (double)i);
        draw_chart(stream, runs[i]);
        fputs("</g>\n", stream);
    }
    fputs("</svg>\n", stream);
    return 0;
}
