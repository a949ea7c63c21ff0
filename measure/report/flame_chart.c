/* Call stacks as a flame graph with the callers on top, and folded for other viewers. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/call_tree.h"
#include "report/assets.h"
#include "report/drawers.h"
#include "report/markup.h"
#include "support/text.h"

enum { ROW_HEIGHT = 18, FILE_WIDTH = 1200, SHADES = 4 };
/* A frame with less of the time is left out, which keeps a long run's page quick. */
static const double LEAST_SHARE = 1e-4;

/* Positions are in samples from the left. */
struct flame_box {
    const char *name;
    uint64_t start, size;
    size_t depth;
    bool is_stand_in;
};

struct flame {
    struct flame_box *boxes; /* the first is the whole; each comes before those that it calls */
    size_t count, depth;
    bool is_partial; /* narrow frames were left out */
};

static int by_caller_then_name(const void *a, const void *b)
{
    const struct profile_frame *x = *(const struct profile_frame *const *)a;
    const struct profile_frame *y = *(const struct profile_frame *const *)b;
    if (x->caller != y->caller)
        return ORDER_OF(x->caller + 1, y->caller + 1);
    return strcmp(x->name, y->name);
}

static int by_start_then_depth(const void *a, const void *b)
{
    const struct flame_box *x = a, *y = b;
    return x->start != y->start ? ORDER_OF(x->start, y->start) : ORDER_OF(x->depth, y->depth);
}

static struct flame lay_out(struct document *document, const struct profile *profile)
{
    size_t count = profile->frame_count;
    const uint64_t *sizes = document_need(document, profile_inclusive(&document->arena, profile));
    const struct profile_frame **order =
        DOCUMENT_NEW(document, const struct profile_frame *, count);
    struct flame_box *boxes = DOCUMENT_NEW(document, struct flame_box, 1 + count);
    uint64_t *filled = DOCUMENT_NEW(document, uint64_t, 1 + count);
    for (size_t i = 0; i < count; i++)
        order[i] = &profile->frames[i];
    qsort(order, count, sizeof *order, by_caller_then_name);
    for (size_t i = 0; i < count; i++) {
        size_t frame = (size_t)(order[i] - profile->frames), above = order[i]->caller + 1;
        boxes[1 + frame] =
            (struct flame_box){order[i]->name, boxes[above].start + filled[above], sizes[frame],
                               boxes[above].depth + 1, order[i]->is_stand_in};
        filled[above] += sizes[frame];
    }
    boxes[0] = (struct flame_box){"all", .size = MAX(1, filled[0]), .is_stand_in = true};
    struct flame flame = {.boxes = boxes};
    for (size_t i = 0; i <= count; i++) {
        if ((double)boxes[i].size < LEAST_SHARE * (double)boxes[0].size) {
            flame.is_partial |= boxes[i].size > 0;
            continue;
        }
        flame.depth = MAX(flame.depth, boxes[i].depth + 1);
        boxes[flame.count++] = boxes[i];
    }
    qsort(boxes, flame.count, sizeof *boxes, by_start_then_depth);
    return flame;
}

/* Each box is a picture of its own, which cuts its name off at its edge. */
static void draw_boxes(FILE *stream, const struct flame *flame)
{
    double whole = (double)flame->boxes->size;
    for (const struct flame_box *box = flame->boxes; box < flame->boxes + flame->count; box++) {
        char style[16] = "stand-in", place[96];
        unsigned hash = 0;
        for (const char *c = box->name; *c; c++)
            hash = 31 * hash + (unsigned char)*c;
        if (!box->is_stand_in)
            snprintf(style, sizeof style, "shade%u", hash % SHADES);
        text_format(place, sizeof place, "x=\"%.3f%%\" width=\"%.3f%%\"",
                    100 * (double)box->start / whole, 100 * (double)box->size / whole);
        fprintf(stream,
                "<svg class=\"frame %s\" %s y=\"%zu\" height=\"%d\" data-span=\"%" PRIu64
                " %" PRIu64 " %zu\">",
                style, place, box->depth * ROW_HEIGHT, ROW_HEIGHT, box->start, box->size,
                box->depth);
        markup(stream,
               "<title>%s: %f%%</title><rect width=\"100%%\" height=\"100%%\"/>"
               "<text x=\"4\" y=\"13\">%s</text></svg>\n",
               box->name, 100 * (double)box->size / whole, box->name);
    }
}

void draw_flame(struct document *document, FILE *stream, const struct chart *chart)
{
    struct flame flame = lay_out(document, chart->profile);
    markup(
        stream,
        "<div class=\"flame\"><p class=\"faint\">Each function stands above those that it calls, "
        "as wide as its share of the time. Click one to zoom in, and the top row to zoom out.</p>\n"
        "<input type=\"search\" placeholder=\"Find a function\" aria-label=\"Find a function\">"
        "<output%s></output>\n<svg width=\"100%%\" height=\"%zu\">\n",
        flame.is_partial ? " data-partial" : "", flame.depth * ROW_HEIGHT);
    draw_boxes(stream, &flame);
    fprintf(stream, "</svg></div>\n<script>\n%s</script>\n", asset_flame_js);
}

void draw_flame_alone(struct document *document, FILE *stream)
{
    struct flame flame =
        lay_out(document, document_find_chart(document, BLOCK_FLAME_CHART)->profile);
    markup(stream,
           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\">\n"
           "<title>%s</title>\n",
           (size_t)FILE_WIDTH, flame.depth * ROW_HEIGHT, document->title);
    fprintf(stream, "<style>\n%s%s</style>\n", asset_colours_css, asset_chart_css);
    fputs("<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n", stream);
    draw_boxes(stream, &flame);
    fputs("</svg>\n", stream);
}

void draw_folded_stacks(struct document *document, FILE *stream)
{
    const struct chart *chart = document_find_chart(document, BLOCK_FLAME_CHART);
    if (!chart) {
        document_check(document, error_set(EINVAL, "a .folded file holds call stacks, and this "
                                                   "result has none; measure it with --stacks"));
        return;
    }
    const struct profile_frame *frames = chart->profile->frames;
    const char **chain = DOCUMENT_NEW(document, const char *, chart->profile->frame_count);
    for (size_t i = 0; i < chart->profile->frame_count; i++) {
        size_t depth = 0;
        for (size_t at = i; frames[i].samples && at != NO_INDEX; at = frames[at].caller)
            chain[depth++] = frames[at].name;
        while (depth--) {
            /* The form has no way to quote its separator. */
            for (const char *c = chain[depth]; *c; c++)
                fputc(*c == ';' ? ',' : *c, stream);
            fputc(depth ? ';' : ' ', stream);
        }
        if (frames[i].samples)
            fprintf(stream, "%" PRIu64 "\n", frames[i].samples);
    }
}
