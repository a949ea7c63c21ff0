#include "report/markup.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "support/text.h"

static void write_escaped(FILE *stream, const char *text)
{
    for (; text && *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    }
}

void markup(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        char number[32];
        if (*format != '%' || *++format == '%') {
            fputc(*format, stream);
        } else if (*format == 's') {
            write_escaped(stream, va_arg(arguments, const char *));
        } else if (*format == 'f') {
            text_format(number, sizeof number, "%.1f", va_arg(arguments, double));
            fputs(number, stream);
        } else {
            assert(text_starts_with(format, "zu"));
            fprintf(stream, "%zu", va_arg(arguments, size_t));
            format++;
        }
    }
    va_end(arguments);
}

void markup_text(FILE *stream, const char *style, double x, double y, const char *text)
{
    markup(stream, "<text class=\"%s\" x=\"%f\" y=\"%f\">%s</text>\n", style, x, y, text);
}
