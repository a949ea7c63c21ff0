/* The drawing in a terminal. */
#include <string.h>

#include "cli/message.h"
#include "layout.h"

enum { WIDEST_CELL = 15 };

struct canvas {
    FILE *stream;
    const struct view *view;
    size_t cell; /* a core's characters, without its border */
    bool colour;
};

/* No band stands for the cores, which each have an edge. */
static bool has_edge(const struct band *band, size_t column)
{
    for (size_t i = 0; band && i < band->box_count; i++)
        if (band->boxes[i].first == column)
            return true;
    return !band;
}

static void draw_rule(const struct canvas *canvas, size_t columns, const struct band *above,
                      const struct band *below)
{
    for (size_t column = 0; column < columns; column++) {
        fputc(has_edge(above, column) || has_edge(below, column) ? '+' : '-', canvas->stream);
        for (size_t i = 0; i < canvas->cell; i++)
            fputc('-', canvas->stream);
    }
    fputs("+\n", canvas->stream);
}

static void draw_cell(const struct canvas *canvas, const char *text, size_t width,
                      const char *style)
{
    size_t length = strlen(text), before = (width - length + 1) / 2;
    bool styled = style && canvas->colour;
    fprintf(canvas->stream, "|%s%*s%-*s%s", styled ? style : "", (int)before, "",
            (int)(width - before), text, styled ? "\033[0m" : "");
}

static void draw_band(const struct canvas *canvas, const struct band *band)
{
    for (size_t i = 0; i < band->box_count; i++) {
        size_t width = band->boxes[i].count * (canvas->cell + 1) - 1;
        draw_cell(canvas, box_label(&band->boxes[i], width), width, NULL);
    }
    fputs("|\n", canvas->stream);
}

/* One thread of each core: its CPU number, or its mark. Tells whether any is highlighted. */
static bool draw_threads(const struct canvas *canvas, const struct strip *strip, size_t thread,
                         bool marks)
{
    static const char reversed[] = "\033[1;7m", faint[] = "\033[2m";
    bool highlighted = false;
    for (const struct core *core = strip->cores; core < strip->cores + strip->core_count; core++) {
        if (thread >= core->thread_count) {
            draw_cell(canvas, "", canvas->cell, NULL);
            continue;
        }
        const struct machine_cpu *cpu = &core->threads[thread];
        const char *mark = thread_label(canvas->view, cpu);
        const char *style = cpu->allowed ? NULL : faint;
        draw_cell(canvas, marks ? mark : cpu_label(cpu), canvas->cell, *mark ? reversed : style);
        highlighted = highlighted || *mark;
    }
    fputs("|\n", canvas->stream);
    return highlighted;
}

static void draw_strip(const struct canvas *canvas, const struct strip *strip)
{
    const struct band *above = strip->bands;
    if (strip->title)
        fprintf(canvas->stream, "\n%s\n", strip->title);
    for (size_t i = 0; i < strip->band_count; i++) {
        draw_rule(canvas, strip->core_count, above, &strip->bands[i]);
        above = &strip->bands[i];
        draw_band(canvas, above);
    }
    draw_rule(canvas, strip->core_count, NULL, NULL);
    for (size_t thread = 0; thread < strip->most_threads; thread++)
        if (draw_threads(canvas, strip, thread, false))
            draw_threads(canvas, strip, thread, true);
    draw_rule(canvas, strip->core_count, NULL, NULL);
}

static size_t narrowest_cell(const struct view *view)
{
    size_t width = 3;
    for (size_t i = 0; i < view->machine->cpu_count; i++) {
        size_t number = strlen(cpu_label(&view->machine->cpus[i]));
        size_t mark = strlen(thread_label(view, &view->machine->cpus[i]));
        width = number > width ? number : width;
        width = mark > width ? mark : width;
    }
    return width;
}

void draw_in_terminal(FILE *stream, const struct view *view)
{
    struct canvas canvas = {stream, view, narrowest_cell(view), wants_colour(stream)};
    size_t room = line_width(stream) > WIDEST_CELL ? line_width(stream) - 1 : WIDEST_CELL;
    struct drawing_plan layout = lay_out(view, room / (canvas.cell + 1), true);
    while (canvas.cell < WIDEST_CELL && (canvas.cell + 2) * layout.widest <= room)
        canvas.cell++;
    for (size_t i = 0; i < layout.strip_count; i++)
        draw_strip(&canvas, &layout.strips[i]);
    fputc('\n', stream);
    for (size_t i = 0; i < layout.note_count; i++)
        write_folded(stream, 0, layout.notes[i]);
}
