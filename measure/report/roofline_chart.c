/* The roofline as a picture: the ceilings on logarithmic axes, and a marker for each point. */
#include <math.h>
#include <string.h>

#include "document/run.h"
#include "report/assets.h"
#include "report/drawers.h"
#include "report/markup.h"
#include "support/error.h"
#include "support/status.h"

enum { MOST_CHARTS = 16, MOST_IN_LEGEND = 7, COLOURS = 6 };

static const double width = 900, height = 520;
static const double plot_left = 70, plot_right = 620, plot_top = 60, plot_bottom = 450;
static const double legend_left = 640, legend_text_left = 670, legend_step = 18;
static const double marker_radius = 8;
/* The fonts' sizes in chart.css; a bold one counts as larger. */
static const double title_font = 17, plain_font = 13, small_font = 12;

/* Logarithmic, from one power of ten to another. */
struct axis {
    int low, high;
    double from, to;
};

struct plot {
    FILE *stream;
    struct document *document;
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

static void fit_axes(struct plot *plot, const struct run *run, const struct roofline_point *points,
                     size_t count)
{
    plot->x = (struct axis){-2, 2, plot_left, plot_right};
    plot->y = (struct axis){100, -100, plot_bottom, plot_top};
    for (size_t i = 0; i < run->ceiling_count; i++) {
        const struct ceiling *ceiling = &run->ceilings[i];
        double *highest = ceiling->is_bandwidth ? &plot->bandwidth : &plot->peak;
        *highest = fmax(*highest, 1e-6 * ceiling->rate);
        include(&plot->y, (ceiling->is_bandwidth ? 3e-8 : 1e-6) * ceiling->rate);
    }
    for (size_t i = 0; i < count; i++) {
        if (can_draw(&points[i])) {
            include(&plot->x, points[i].figures[ROOFLINE_INTENSITY].number);
            include(&plot->y, points[i].figures[ROOFLINE_FLOPS].number);
        }
    }
}

static void draw_line(FILE *stream, const char *style, double x1, double y1, double x2, double y2)
{
    markup(stream, "<path class=\"%s\" d=\"M%f %fL%f %f\"/>\n", style, x1, y1, x2, y2);
}

static void draw_axes(const struct plot *plot)
{
    FILE *stream = plot->stream;
    for (int exponent = plot->x.low; exponent <= plot->x.high; exponent++) {
        double value = pow(10, exponent), x = position(&plot->x, value);
        draw_line(stream, "rule", x, plot_top, x, plot_bottom);
        markup_text(stream, "faint middle", x, plot_bottom + 18,
                    document_text(plot->document, "%g", value));
    }
    for (int exponent = plot->y.low; exponent <= plot->y.high; exponent++) {
        double value = pow(10, exponent), y = position(&plot->y, value);
        draw_line(stream, "rule", plot_left, y, plot_right, y);
        markup_text(stream, "faint end", plot_left - 8, y + 4,
                    document_text(plot->document, "%g", value / 1000));
    }
    markup_text(stream, "middle", (plot_left + plot_right) / 2, plot_bottom + 40,
                "Intensity [FLOP/Byte]");
    markup(stream, "<text class=\"middle\" transform=\"translate(18 %f) rotate(-90)\">%s</text>\n",
           (plot_top + plot_bottom) / 2, "Performance [GFLOP/s]");
}

/* In font sizes, and rather too much than too little, since the reader's font is not known. */
static double letter_width(char byte)
{
    if ((byte & 0xC0) == 0x80)
        return 0;
    if (byte & 0x80 || strchr("mwMW@%", byte))
        return 1;
    if (strchr(" .,:;'/()-fijlrtI", byte))
        return 0.4;
    return (byte >= 'A' && byte <= 'Z') || strchr("=+<>&#~^", byte) ? 0.8 : 0.64;
}

/* As much of a text as fits between `x` and the picture's right edge. */
static const char *shortened(struct document *document, const char *text, double x, double font)
{
    int length = 0;
    for (double room = (width - x) / font - 1; text[length]; length++) {
        room -= letter_width(text[length]);
        if (room < 0)
            break;
    }
    return document_text(document, "%.*s%s", length, text, text[length] ? "…" : "");
}

static void add_legend(struct plot *plot, const char *style, const char *text)
{
    markup_text(plot->stream, style, legend_text_left, plot->legend_y + 4, text);
    plot->legend_y += legend_step;
}

static void draw_ceiling(struct plot *plot, const struct ceiling *ceiling, size_t index)
{
    double rate = 1e-6 * ceiling->rate;
    double left = pow(10, plot->x.low), right = pow(10, plot->x.high);
    double y_left = rate, y_right = rate;
    if (ceiling->is_bandwidth) {
        left = fmax(left, pow(10, plot->y.low) / rate);
        right = fmin(right, plot->peak / rate);
        y_left *= left;
        y_right *= right;
    } else {
        left = rate / plot->bandwidth;
    }
    const char *style = document_text(plot->document, "ceiling colour%zu", index % COLOURS);
    double x1 = position(&plot->x, left), y1 = position(&plot->y, y_left);
    draw_line(plot->stream, style, x1, y1, position(&plot->x, right), position(&plot->y, y_right));
    if (!ceiling->is_bandwidth)
        markup_text(plot->stream, "faint end", plot_right - 4, y1 - 5, ceiling->name);
    draw_line(plot->stream, style, legend_left, plot->legend_y, legend_left + 22, plot->legend_y);
    add_legend(plot, "",
               document_text(plot->document, rate < 1e6 ? "%s: %.4g %s" : "%s: %.0f %s",
                             ceiling->name, rate / 1000,
                             ceiling->is_bandwidth ? "GBytes/s" : "GFLOP/s"));
}

static void draw_marker(const struct plot *plot, const struct roofline_point *point, double x,
                        double y, size_t number)
{
    bool measured = point->figures[ROOFLINE_SHARE].status == CW_STATUS_MEASURED;
    markup(plot->stream,
           "<g class=\"point %s\"><title>%s</title><circle cx=\"%f\" cy=\"%f\" r=\"%f\"/>",
           measured ? "solid" : "hollow", roofline_point_name(point), x, y,
           number ? marker_radius : 3.5);
    if (number)
        markup_text(plot->stream, "middle", x, y + 4, document_text(plot->document, "%zu", number));
    fputs("</g>\n", plot->stream);
}

static void explain_point(struct plot *plot, const struct roofline_point *point, size_t number)
{
    const struct value *share = &point->figures[ROOFLINE_SHARE];
    const char *status = cw_status_name(share->status);
    if (can_draw(point))
        draw_marker(plot, point, legend_left + 11, plot->legend_y, number);
    add_legend(plot, "",
               shortened(plot->document, roofline_point_name(point), legend_text_left, plain_font));
    plot->legend_y -= 3;
    add_legend(plot, "faint",
               point->binding ? document_text(plot->document, "%.0f%% of %s, %s%s", share->number,
                                              point->binding->name, status,
                                              can_draw(point) ? "" : "; off the chart")
                              : document_text(plot->document, "not placed: %s", status));
    plot->legend_y += 3;
}

struct spot {
    double x, y;
};

static struct spot spot_of(const struct plot *plot, const struct roofline_point *point)
{
    return (struct spot){position(&plot->x, point->figures[ROOFLINE_INTENSITY].number),
                         position(&plot->y, point->figures[ROOFLINE_FLOPS].number)};
}

static bool is_clear(struct spot spot, const struct spot *taken, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (hypot(spot.x - taken[i].x, spot.y - taken[i].y) < 2 * marker_radius + 2)
            return false;
    return true;
}

/* The nearest spot that is clear, tried in eight directions on ever wider rings. */
static struct spot clear_spot_near(struct spot wanted, const struct spot *taken, size_t count)
{
    for (int ring = 1;; ring++) {
        for (int eighth = 1; eighth <= 8; eighth++) {
            double distance = 3 * marker_radius * ring, angle = eighth * M_PI / 4;
            struct spot spot = {wanted.x + distance * cos(angle), wanted.y + distance * sin(angle)};
            if (is_clear(spot, taken, count))
                return spot;
        }
    }
}

/* Numbered markers that would touch step aside, each with a line to a dot at its true place. */
static void draw_numbered_markers(const struct plot *plot, const struct roofline_point *points,
                                  size_t count)
{
    struct spot taken[2 * MOST_IN_LEGEND];
    size_t indexes[MOST_IN_LEGEND], drawn = 0;
    for (size_t i = 0; i < count && i < MOST_IN_LEGEND; i++) {
        if (can_draw(&points[i])) {
            indexes[drawn] = i;
            taken[drawn++] = spot_of(plot, &points[i]);
        }
    }
    for (size_t i = 0, taken_count = drawn; i < drawn; i++) {
        const struct roofline_point *point = &points[indexes[i]];
        struct spot spot = taken[i];
        if (!is_clear(spot, taken, i) || !is_clear(spot, taken + i + 1, drawn - i - 1)) {
            spot = clear_spot_near(spot, taken, taken_count);
            taken[taken_count++] = spot;
            draw_line(plot->stream, "leader", taken[i].x, taken[i].y, spot.x, spot.y);
            draw_marker(plot, point, taken[i].x, taken[i].y, 0);
        }
        draw_marker(plot, point, spot.x, spot.y, indexes[i] + 1);
    }
}

static void draw_points(struct plot *plot, const struct roofline_point *points, size_t count)
{
    /* The numbered ones come last, so that they lie on top. */
    for (size_t i = MOST_IN_LEGEND; i < count; i++)
        if (can_draw(&points[i]))
            draw_marker(plot, &points[i], spot_of(plot, &points[i]).x, spot_of(plot, &points[i]).y,
                        0);
    draw_numbered_markers(plot, points, count);
    plot->legend_y += legend_step / 2;
    for (size_t i = 0; i < count && i < MOST_IN_LEGEND; i++)
        explain_point(plot, &points[i], i + 1);
    if (count > MOST_IN_LEGEND)
        add_legend(plot, "faint",
                   document_text(plot->document, "and %zu more regions", count - MOST_IN_LEGEND));
}

static void draw_titles(const struct plot *plot, const struct run *run)
{
    struct document *document = plot->document;
    const char *command = command_words(document, run);
    markup_text(plot->stream, "title", plot_left, 24,
                command ? shortened(document, command, plot_left, title_font) : "Ceilings");
    const char *subject = document_need(document, roofline_subject(&document->arena, run));
    const char *where =
        document_text(document, "%s of %s: %s", subject, run->host, machine_words(document, run));
    markup_text(plot->stream, "faint", plot_left, 44,
                shortened(document, where, plot_left, small_font));
}

/* A file of its own has no notes around it. */
static void draw_first_warning(struct document *document, FILE *stream, const struct run *run)
{
    for (size_t i = 0; i < run->notice_count; i++) {
        if (run->notices[i].is_warning) {
            markup_text(
                stream, "warning", plot_left, height - 8,
                shortened(document,
                          document_need(document, notice_text(&document->arena, &run->notices[i])),
                          plot_left, small_font));
            break;
        }
    }
}

static void draw_plot(struct document *document, FILE *stream, const struct chart *chart)
{
    const struct run *run = chart->runs[0];
    struct plot plot = {stream, document, .legend_y = plot_top + 6};
    fit_axes(&plot, run, chart->points, chart->point_count);
    draw_titles(&plot, run);
    draw_axes(&plot);
    for (size_t i = 0; i < run->ceiling_count; i++)
        draw_ceiling(&plot, &run->ceilings[i], i);
    draw_points(&plot, chart->points, chart->point_count);
}

void draw_roofline(struct document *document, FILE *stream, const struct chart *chart)
{
    markup(stream,
           "<svg class=\"roofline\" role=\"img\" aria-label=\"Roofline\" viewBox=\"0 0 %f %f\">\n",
           width, height);
    draw_plot(document, stream, chart);
    fputs("</svg>\n", stream);
}

void draw_rooflines_alone(struct document *document, FILE *stream)
{
    const struct chart *charts[MOST_CHARTS];
    size_t count = 0;
    for (size_t i = 0; i < document->chapter_count; i++) {
        const struct chapter *chapter = &document->chapters[i];
        for (size_t j = 0; j < chapter->block_count && count < MOST_CHARTS; j++)
            if (chapter->blocks[j].kind == BLOCK_ROOFLINE_CHART)
                charts[count++] = chapter->blocks[j].chart;
    }
    if (!count)
        document_check(document,
                       error_set(EINVAL,
                                 "an SVG file shows the roofline, and this result has no ceilings; "
                                 "measure it with --roofline"));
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
        draw_plot(document, stream, charts[i]);
        draw_first_warning(document, stream, charts[i]->runs[0]);
        fputs("</g>\n", stream);
    }
    fputs("</svg>\n", stream);
}
