#include "report/words.h"

#include "cli/message.h"
#include "document/text.h"

const char *format_text(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return allocated(text);
}

void print_heading(FILE *stream, const char *text)
{
    draw_text_heading(stream, wants_colour(stream), text);
}

void print_fact(FILE *stream, const char *label, const char *text)
{
    draw_text_fact(stream, line_width(stream), label, text);
}
