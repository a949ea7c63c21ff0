#include "support/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n\v\f";

static void trim_end(char *text)
{
    size_t length = strlen(text);
    while (length && strchr(blanks, text[length - 1]))
        text[--length] = '\0';
}

struct lines lines_of(char *text)
{
    return (struct lines){.rest = text_starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text};
}

char *lines_next(struct lines *lines)
{
    char *line = lines->rest;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    *end = '\0';
    lines->number++;
    trim_end(line);
    return line;
}

char *text_trim(char *text)
{
    trim_end(text);
    return text + strspn(text, blanks);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_has_item(const char *list, const char *separators, const char *item)
{
    for (size_t length; (length = strcspn(list += strspn(list, separators), separators));
         list += length)
        if (strncmp(list, item, length) == 0 && !item[length])
            return true;
    return false;
}

uint64_t text_number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

char text_stat_name(const char *stat, char *name, size_t size)
{
    const char *start = strchr(stat, '('), *end = strrchr(stat, ')');
    if (!start || !end || !end[1])
        return '\0';
    snprintf(name, size, "%.*s", (int)(end - start - 1), start + 1);
    return end[2];
}

uint64_t text_stat_field(const char *stat, int field)
{
    /* The second field is a name in parentheses, which may hold any character, even those. */
    const char *at = strrchr(stat, ')');
    for (int number = 2; at && number < field; number++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

bool text_to_u64(const char *text, uint64_t *value)
{
    bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *digits = hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, hex ? 16 : 10);
    return errno == 0;
}

double text_scan_double(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, end, plain);
    freelocale(plain);
    return value;
}

bool text_to_double(const char *text, double *value)
{
    char *end;
    *value = text_scan_double(text, &end);
    return end != text && !*end && isfinite(*value);
}

int text_format(char *buffer, size_t size, const char *format, ...)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t previous = uselocale(plain);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    uselocale(previous);
    freelocale(plain);
    return length;
}

/* It is no character, which XML forbids, or it breaks or reorders the line that it stands in. */
static bool is_disruptive(uint32_t code)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0x2028, 0x202E}, /* line separators; embeddings and overrides of the direction */
        {0x2066, 0x2069}, /* isolates of the direction */
        {0xD800, 0xDFFF}, /* surrogates */
        {0xFDD0, 0xFDEF}, /* noncharacters, like the last two of each plane */
    };
    for (size_t i = 0; i < LENGTH(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return (code & 0xFFFE) == 0xFFFE;
}

/* The length of the well-formed, printable UTF-8 character at s, or 0. */
static size_t printable_length(const unsigned char *s)
{
    if (s[0] < 0x80)
        return s[0] >= ' ' && s[0] != 0x7F;
    size_t length = s[0] >= 0xF8 ? 0 : s[0] >= 0xF0 ? 4 : s[0] >= 0xE0 ? 3 : s[0] >= 0xC0 ? 2 : 0;
    uint32_t code = s[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (s[i] & 0x3FU);
    }
    static const uint32_t lowest[] = {0, 0, 0xA0, 0x800, 0x10000};
    return code >= lowest[length] && code <= 0x10FFFF && !is_disruptive(code) ? length : 0;
}

char *text_printable(struct arena *arena, const char *text)
{
    const unsigned char *in = (const unsigned char *)text;
    size_t clean = 0;
    for (size_t length; (length = printable_length(in + clean));)
        clean += length;
    char *copy = arena_alloc(arena, clean + 4 * strlen(text + clean) + 1, 1);
    for (char *out = copy; copy && *in;) {
        size_t length = printable_length(in);
        if (length)
            out = mempcpy(out, in, length);
        else
            out += snprintf(out, 5, "\\x%02x", *in);
        in += length ? length : 1;
    }
    return copy;
}

int text_keep_printable(struct arena *arena, const char **text)
{
    return !*text || (*text = text_printable(arena, *text)) ? 0 : error_no_memory();
}

static bool is_printable(const char *text)
{
    for (size_t length; (length = printable_length((const unsigned char *)text));)
        text += length;
    return !*text;
}

static char *put_quoted(char *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./";
    const char *quote = !*word || word[strspn(word, plain)] ? "'" : "";
    out = stpcpy(out, quote);
    for (const char *c = word; *c; c++)
        out = *c == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, c, 1);
    return stpcpy(out, quote);
}

/* Octal, because shells differ in how many digits they read after \x. */
static char *put_escaped(char *out, const char *word)
{
    out = stpcpy(out, "$'");
    for (const unsigned char *c = (const unsigned char *)word; *c;) {
        size_t length = strchr("\\'!", *c) ? 0 : printable_length(c);
        out = length ? mempcpy(out, c, length) : out + snprintf(out, 5, "\\%03o", *c);
        c += length ? length : 1;
    }
    return stpcpy(out, "'");
}

static char *shell_line(struct arena *arena, const char *const *words, bool escapes)
{
    size_t size = 1;
    for (size_t i = 0; words[i]; i++)
        size += 4 * strlen(words[i]) + 4;
    char *line = arena_alloc(arena, size, 1), *out = line;
    for (size_t i = 0; line && words[i]; i++) {
        out = stpcpy(out, i ? " " : "");
        out = (escapes && !is_printable(words[i]) ? put_escaped : put_quoted)(out, words[i]);
    }
    return line;
}

char *text_shell_line(struct arena *arena, const char *const *words)
{
    return shell_line(arena, words, false);
}

char *text_printable_shell_line(struct arena *arena, const char *const *words)
{
    return shell_line(arena, words, true);
}

void text_write_folded(FILE *stream, size_t width, unsigned column, const char *text)
{
    size_t room = width > column + 20 ? width - column : 20;
    for (;;) {
        size_t length = strcspn(text, "\n");
        if (length > room) {
            const char *blank = memrchr(text, ' ', room + 1);
            length = blank && blank > text ? (size_t)(blank - text) : strcspn(text + 1, " \n") + 1;
        }
        fprintf(stream, "%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
        if (!*text)
            return;
        fprintf(stream, "%*s", (int)column, "");
    }
}
