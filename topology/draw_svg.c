/* The drawing as a picture. Lengths are in pixels. */
#include <string.h>

#include "layout.h"
#include "words.h"

enum {
    MOST_COLUMNS = 20,
    CELL = 64,     /* the least width of a core */
    CONTENT = 448, /* the least width of the widest strip */
    ROW = 24,
    GAP = 3,
    PADDING = 12,
    MARGIN = 16,
    LINE = 19,
    HEADING = 58,
    CHARACTER = 7, /* the width of one, with a little to spare */
};

static const char style[] =
    "text{font:11px 'DejaVu Sans',Verdana,sans-serif;fill:#1c2430}"
    ".middle{text-anchor:middle}.title{font-size:14px;font-weight:bold}.note{fill:#566070}"
    ".page{fill:#fff}.socket{fill:#f3f5f8;stroke:#9aa5b4}.die{fill:#dde1e8}.memory{fill:#cfe9d4}"
    ".shared{fill:#c5dbf5}.private{fill:#e0ebf9}.kind{fill:#e6dcf5}.cpu{fill:#fff;stroke:#9aa5b4}"
    ".disallowed{fill:#e4e6ea;stroke:#c3c9d2;stroke-dasharray:3 2}"
    ".gpu{fill:#f8d9c4}.network{fill:#c9ecec}.chosen{fill:#ffc94d;stroke:#a86f00}";

static const char *const box_classes[] = {
    [BOX_GPU] = "gpu",       [BOX_NETWORK] = "network",     [BOX_DIE] = "die",
    [BOX_MEMORY] = "memory", [BOX_SHARED_CACHE] = "shared", [BOX_PRIVATE_CACHE] = "private",
    [BOX_KIND] = "kind",
};

struct picture {
    FILE *stream;
    const struct view *view;
    size_t cell;
};

static void draw_words(FILE *stream, size_t x, size_t y, const char *class, const char *text)
{
    fprintf(stream, "<text x=\"%zu\" y=\"%zu\" class=\"%s\">", x, y, class);
    for (; *text; text++)
        fprintf(stream, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    fputs("</text>\n", stream);
}

static void draw_rectangle(FILE *stream, size_t x, size_t y, size_t width, size_t height,
                           const char *class)
{
    fprintf(stream,
            "<rect x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%zu\" rx=\"3\" class=\"%s\"/>\n", x,
            y, width, height, class);
}

static void draw_box(const struct picture *picture, size_t column, size_t count, size_t y,
                     const char *class, const char *label)
{
    size_t x = MARGIN + PADDING + column * picture->cell, width = count * picture->cell - GAP;
    draw_rectangle(picture->stream, x, y, width, ROW - GAP, class);
    draw_words(picture->stream, x + width / 2, y + 15, "middle", label);
}

static void draw_cpu(const struct picture *picture, size_t column, size_t y,
                     const struct machine_cpu *cpu)
{
    const char *mark = thread_label(picture->view, cpu);
    if (*mark)
        draw_box(picture, column, 1, y, "chosen", PHRASE("%s %s", cpu_label(cpu), mark));
    else
        draw_box(picture, column, 1, y, cpu->allowed ? "cpu" : "disallowed", cpu_label(cpu));
}

static void draw_strip(const struct picture *picture, const struct strip *strip, size_t y)
{
    for (size_t i = 0; i < strip->band_count; i++, y += ROW) {
        const struct band *band = &strip->bands[i];
        for (const struct box *box = band->boxes; box < band->boxes + band->box_count; box++)
            if (box->labels[0])
                draw_box(picture, box->first, box->count, y, box_classes[box->role],
                         box_label(box, box->count * picture->cell / CHARACTER));
    }
    for (size_t column = 0; column < strip->core_count; column++)
        for (size_t thread = 0; thread < strip->cores[column].thread_count; thread++)
            draw_cpu(picture, column, y + thread * ROW, &strip->cores[column].threads[thread]);
}

static size_t strip_height(const struct strip *strip)
{
    return (strip->band_count + strip->most_threads) * ROW + PADDING;
}

/* Of the socket whose first strip this is. */
static size_t socket_height(const struct drawing_plan *layout, size_t first)
{
    size_t height = ROW + PADDING / 2;
    for (size_t i = first; i < layout->strip_count && (i == first || !layout->strips[i].title); i++)
        height += strip_height(&layout->strips[i]);
    return height;
}

static size_t draw_sockets(const struct picture *picture, const struct drawing_plan *layout,
                           size_t width)
{
    size_t y = HEADING - PADDING;
    for (size_t i = 0; i < layout->strip_count; i++) {
        const struct strip *strip = &layout->strips[i];
        if (strip->title) {
            y += PADDING;
            draw_rectangle(picture->stream, MARGIN, y, width, socket_height(layout, i), "socket");
            draw_words(picture->stream, MARGIN + PADDING, y + 21, "title", strip->title);
            y += ROW + PADDING / 2;
        }
        draw_strip(picture, strip, y);
        y += strip_height(strip);
    }
    return y;
}

void draw_svg(FILE *stream, const struct view *view)
{
    struct drawing_plan layout = lay_out(view, MOST_COLUMNS, false);
    struct picture picture = {stream, view, CELL};
    if (layout.widest * CELL < CONTENT)
        picture.cell = CONTENT / layout.widest;
    size_t socket_width = layout.widest * picture.cell - GAP + (size_t)PADDING * 2;
    size_t width = socket_width + (size_t)MARGIN * 2, height = HEADING + layout.note_count * LINE;
    for (size_t i = 0; i < layout.strip_count; i++)
        height += layout.strips[i].title ? socket_height(&layout, i) + PADDING : 0;

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
            "viewBox=\"0 0 %zu %zu\">\n<style>%s</style>\n",
            width, height, width, height, style);
    draw_rectangle(stream, 0, 0, width, height, "page");
    draw_words(stream, MARGIN, 26, "title", cpu_name(&view->machine->identity));
    draw_words(stream, MARGIN, 26 + LINE, "note", machine_summary(view->machine));
    size_t y = draw_sockets(&picture, &layout, socket_width);
    for (size_t i = 0; i < layout.note_count; i++)
        draw_words(stream, MARGIN, y += LINE, "note", layout.notes[i]);
    fputs("</svg>\n", stream);
}
