#include "results/notice.h"

#include <string.h>

#include "support/error.h"
#include "support/text.h"

size_t notice_figure_count(const struct notice *notice)
{
    size_t count = 0;
    while (count < MOST_FIGURES && notice->figures[count].name)
        count++;
    return count;
}

/* The figure whose {NAME} the text starts with, or NULL. */
static const struct figure *figure_at(const struct notice *notice, const char *text)
{
    for (size_t i = 0; *text == '{' && i < notice_figure_count(notice); i++) {
        const char *name = notice->figures[i].name;
        if (text_starts_with(text + 1, name) && text[1 + strlen(name)] == '}')
            return &notice->figures[i];
    }
    return NULL;
}

const char *notice_text(struct arena *arena, const struct notice *notice)
{
    const char *text = "", *rest = notice->pattern;
    for (const char *at = rest; text && *at; at++) {
        const struct figure *figure = figure_at(notice, at);
        if (!figure)
            continue;
        char number[64];
        text_format(number, sizeof number, "%.*f", figure->decimals, figure->number);
        text = arena_printf(arena, "%s%.*s%s", text, (int)(at - rest), rest,
                            figure->word ? figure->word : number);
        at += strlen(figure->name) + 1;
        rest = at + 1;
    }
    return text ? arena_printf(arena, "%s%s", text, rest) : NULL;
}

const char *notice_key(struct arena *arena, const struct notice *notice)
{
    struct notice general = *notice;
    for (struct figure *figure = general.figures; figure < general.figures + MOST_FIGURES; figure++)
        if (figure->decimals && !figure->word)
            figure->word = "\n";
    const char *text = notice_text(arena, &general);
    return text ? arena_printf(arena, "%s %s", notice->code ? notice->code : "", text) : NULL;
}

int notice_copy(struct arena *arena, struct notice *copy, const struct notice *notice)
{
    *copy = *notice;
    for (struct figure *figure = copy->figures; figure < copy->figures + MOST_FIGURES; figure++) {
        TRY(text_keep_printable(arena, &figure->name));
        TRY(text_keep_printable(arena, &figure->word));
    }
    TRY(text_keep_printable(arena, &copy->code));
    return text_keep_printable(arena, &copy->pattern);
}
