#include <math.h>

#include "html/markup.h"
#include "html/parts.h"
#include "support/status.h"
#include "view/words.h"

void html_fact(FILE *stream, const char *label, const char *text)
{
    if (text)
        markup(stream, "<dt>%s</dt><dd>%s</dd>\n", label, text);
}

void html_note(FILE *stream, const char *label, const char *text, bool is_warning)
{
    if (text)
        markup(stream, "<ul class=\"notes\"><li class=\"%s\"><b>%s</b> %s</li></ul>\n",
               is_warning ? "warning" : "", label, text);
}

void html_footnotes(FILE *stream, struct footnotes *footnotes)
{
    struct arena *arena = &footnotes->arena;
    for (size_t i = 0; i < footnotes->count; i++) {
        const struct footnote *note = &footnotes->notes[i];
        bool is_caveat = note->status == CW_STATUS_MEASURED;
        html_note(stream, is_caveat ? "note" : cw_status_name(note->status),
                  footnote_sentence(arena, note, 64, true), !is_caveat);
    }
    arena_release(arena);
    *footnotes = (struct footnotes){0};
}

void html_table_start(FILE *stream, const char *corner, const char *const *titles, size_t count)
{
    markup(stream, "<div class=\"scroll\"><table>\n<thead><tr><th>%s</th>", corner);
    for (size_t i = 0; i < count; i++)
        markup(stream, "<th>%s</th>", titles[i]);
    fputs("</tr></thead>\n<tbody>\n", stream);
}

void html_table_end(FILE *stream)
{
    fputs("</tbody></table></div>\n", stream);
}

void html_grid(FILE *stream, const struct grid *grid)
{
    if (!grid->line_count)
        return;
    html_table_start(stream, grid->corner, grid->titles, grid->column_count);
    for (size_t line = 0; line < grid->line_count; line++) {
        markup(stream, "<tr><th>%s</th>", grid->labels[line]);
        for (size_t column = 0; column < grid->column_count; column++) {
            const char *cell = *grid_cell(grid, line, column);
            enum cw_status status;
            bool is_missing = cell && status_from_name(cell, &status) && !status_has_number(status);
            markup(stream, is_missing ? "<td class=\"missing\">%s</td>" : "<td>%s</td>", cell);
        }
        fputs("</tr>\n", stream);
    }
    html_table_end(stream);
}

void html_value_cell(FILE *stream, struct arena *arena, const struct value *value,
                     const char *style)
{
    style = status_is_missing(value->status) ? "missing" : style;
    const char *detail =
        status_is_missing(value->status) ? value->note : quality_words(arena, value);
    fputs("<td", stream);
    if (style)
        markup(stream, " class=\"%s\"", style);
    if (detail)
        markup(stream, " title=\"%s\"", detail);
    markup(stream, ">%s</td>", value_words(arena, value));
}

void html_status_cell(FILE *stream, struct arena *arena, const struct value *value)
{
    if (value->status == CW_STATUS_MEASURED)
        markup(stream, "<td class=\"faint\">%s</td>", cw_status_name(value->status));
    else
        markup(stream, "<td class=\"marked\">%s</td>", quality_words(arena, value));
}

void html_share_cell(FILE *stream, double percent)
{
    if (isnan(percent))
        fputs("<td></td>", stream);
    else
        markup(stream, "<td><div class=\"share\"><div style=\"width:%f%%\"></div></div></td>",
               fmin(percent, 100));
}
