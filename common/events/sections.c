#include "events/sections.h"

#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "support/file.h"
#include "support/text.h"

static const struct keyword long_keyword = {.name = "LONG"};

int line_pass_over(void *context, struct line *line)
{
    (void)context, (void)line;
    return 0;
}

struct section_reader {
    const struct keyword *keywords, *section;
    void *context;
    bool after_blank, after_row;
};

/* Within a section, "Short loads PMC0" is a metric, whereas "SHORT loads" is a keyword. */
static bool starts_section(const struct section_reader *reader, const struct keyword *keyword,
                           const char *text)
{
    size_t length = strlen(keyword->name);
    if (strncasecmp(text, keyword->name, length) != 0 || !strchr(" \t", text[length]))
        return false;
    if (!text[length] || strncmp(text, keyword->name, length) == 0)
        return true;
    return keyword->header && (!reader->after_row || (reader->after_blank && !strchr(text, '=')));
}

static const struct keyword *keyword_of(const struct section_reader *reader, const char *text)
{
    for (const struct keyword *keyword = reader->keywords; keyword->name; keyword++)
        if (starts_section(reader, keyword, text))
            return keyword;
    return starts_section(reader, &long_keyword, text) ? &long_keyword : NULL;
}

static int read_header(struct section_reader *reader, const struct keyword *keyword,
                       struct line *line)
{
    reader->section = keyword;
    reader->after_row = false;
    next_word(&line->text);
    if (keyword->header)
        return keyword->header(reader->context, line);
    if (*line->text && keyword != &long_keyword)
        return error_set(EINVAL, "%s must stand alone on its line", keyword->name);
    return 0;
}

static int refuse_stray_line(const struct section_reader *reader, struct line *line)
{
    struct suggestion suggestion = {.typed = next_word(&line->text)};
    suggestion_offer(&suggestion, long_keyword.name);
    for (const struct keyword *keyword = reader->keywords; keyword->name; keyword++)
        suggestion_offer(&suggestion, keyword->name);
    return name_unknown("keyword", &suggestion, "a comment starts with #");
}

static int read_line(struct section_reader *reader, struct line *line, bool indented)
{
    const struct keyword *section = reader->section;
    if (indented && reader->after_row && section->detail)
        return section->detail(reader->context, line);
    const struct keyword *keyword = keyword_of(reader, line->text);
    if (keyword)
        return read_header(reader, keyword, line);
    if (!section || !section->row)
        return refuse_stray_line(reader, line);
    reader->after_row = true;
    return section->row(reader->context, line);
}

static int read_long_text(struct arena *arena, struct lines *lines, const char *first,
                          const char **long_text)
{
    char *text =
        ARENA_NEW(arena, char, strlen(first) + (lines->rest ? strlen(lines->rest) : 0) + 3);
    if (!text)
        return error_no_memory();
    char *end = text;
    for (const char *line = first; line; line = lines_next(lines))
        if (*line || end > text)
            end = stpcpy(stpcpy(end, line), "\n");
    while (end > text && end[-1] == '\n')
        *--end = '\0';
    *long_text = text;
    return 0;
}

static int read_lines(struct arena *arena, const struct data_file *file,
                      const struct keyword *keywords, void *context, const char **long_text)
{
    char *text;
    if (!file->text)
        TRY(file_read_text(arena, file->path, SECTIONS_MOST_BYTES, &text));
    else if (!(text = arena_strdup(arena, file->text)))
        return error_no_memory();

    struct section_reader reader = {.keywords = keywords, .context = context};
    struct lines lines = lines_of(text);
    while ((text = lines_next(&lines))) {
        if (lines.number > SECTIONS_MOST_LINES)
            return error_set(E2BIG, "%s has more than %d lines", file->path, SECTIONS_MOST_LINES);
        struct line line = {text_trim(text), file->path, lines.number};
        bool blank = !*line.text;
        if (*line.text == '#')
            continue;
        int result = blank ? 0 : read_line(&reader, &line, line.text != text);
        if (result < 0)
            return error_prefix(result, "%s:%u", line.path, line.number);
        if (reader.section == &long_keyword)
            return long_text ? read_long_text(arena, &lines, line.text, long_text) : 0;
        reader.after_blank = blank;
    }
    return 0;
}

int sections_read(struct arena *arena, struct lineage *lineage, const struct data_file *file,
                  const struct keyword *keywords, void *context, const char **long_text)
{
    if (lineage->count == LENGTH(lineage->files))
        return error_set(E2BIG, "EXTENDS leads to more than %zu files", LENGTH(lineage->files));
    struct ancestor *ancestor = &lineage->files[lineage->count++];
    *ancestor = (struct ancestor){file, .open = true};
    TRY(read_lines(arena, file, keywords, context, long_text));
    ancestor->open = false;
    return 0;
}
