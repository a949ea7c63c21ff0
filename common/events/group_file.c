#include "events/group_file.h"

#include <string.h>
#include <strings.h>

#include "events/formula.h"
#include "events/names.h"
#include "events/sections.h"
#include "support/text.h"

enum { MOST_LINES_OF_A_KIND = 2048 };

struct group_file_reader {
    struct arena *arena;
    const struct data_files *files;
    struct lineage *lineage;
    struct group_file *file;
    bool extended; /* read for the sake of another file */
};

static int read_file(struct group_file_reader reader, const struct data_file *origin);

static int read_summary(void *context, struct line *line)
{
    struct group_file_reader *reader = context;
    if (!reader->extended)
        reader->file->summary = line->text;
    return 0;
}

static int read_extends(void *context, struct line *line)
{
    struct group_file_reader base = *(struct group_file_reader *)context;
    base.extended = true;
    for (const char *name; (name = next_word(&line->text));) {
        const struct data_file *origin;
        TRY(lineage_find(base.lineage, base.files, name, &origin));
        if (origin)
            TRY(read_file(base, origin));
    }
    return 0;
}

static int read_no_smt(void *context, struct line *line)
{
    (void)line;
    ((struct group_file_reader *)context)->file->needs_no_smt = true;
    return 0;
}

static int refuse_lua(void *context, struct line *line)
{
    (void)context, (void)line;
    return error_set(ENOTSUP, "Lua is not supported; write the metrics as formulas");
}

static int read_event(void *context, struct line *line)
{
    struct group_file_reader *reader = context;
    struct group_file *file = reader->file;
    struct labelled_event event = {.path = line->path, .line = line->number};
    event.label = next_word(&line->text);
    event.event = next_word(&line->text);
    if (!event.event || (*line->text && *line->text != '#'))
        return error_set(EINVAL, "a line of EVENTSET has a label and an event, as in 'C cycles'");
    if (file->event_count == MOST_LINES_OF_A_KIND)
        return error_set(E2BIG, "a group may have at most %d events", MOST_LINES_OF_A_KIND);
    for (size_t i = 0; i < file->event_count; i++)
        if (strcasecmp(file->events[i].label, event.label) == 0)
            return error_set(EEXIST, "the label %.200s is taken at %s:%u; choose another",
                             event.label, file->events[i].path, file->events[i].line);
    return ARENA_PUSH(reader->arena, file->events, file->event_count, event);
}

/* Wipes out the first equals sign that stands alone, and gives the blank before it; or NULL. */
static char *cut_at_equals_sign(char *text)
{
    for (char *blank = text; (blank = strchr(blank, ' ')); blank++) {
        if (blank[1] == '=' && (blank[2] == ' ' || !blank[2])) {
            blank[1] = ' ';
            return blank;
        }
    }
    return NULL;
}

/* Makes each run of blanks one space, so that a name does not depend on how it was aligned. */
static void squeeze_blanks(char *text)
{
    char *end = text;
    for (const char *c = text; *c; c++) {
        if (*c != ' ' && *c != '\t')
            *end++ = *c;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    }
    *end = '\0';
}

static int read_metric(void *context, struct line *line)
{
    struct group_file_reader *reader = context;
    struct group_file *file = reader->file;
    bool optional = *line->text == '?';
    char *name = line->text + optional;
    squeeze_blanks(name);
    char *formula = cut_at_equals_sign(name);
    bool is_last_word = !formula;
    if (is_last_word)
        formula = strrchr(name, ' ');
    if (!formula)
        return error_set(EINVAL, "a metric reads 'name = formula', but here is only '%.200s'",
                         name);
    *formula = '\0';
    formula = text_trim(formula + 1);
    struct formula parsed;
    TRY(formula_parse(reader->arena, formula, &parsed));
    if (file->metric_count == MOST_LINES_OF_A_KIND)
        return error_set(E2BIG, "a group may have at most %d metrics", MOST_LINES_OF_A_KIND);
    return ARENA_PUSH(reader->arena, file->metrics, file->metric_count,
                      (struct metric_line){name, formula, NULL, optional, line->path, line->number,
                                           .is_last_word = is_last_word});
}

/* "tree=backend/memory above=20" */
static int read_share(char *settings, struct tree_place *share)
{
    share->path = cut_value(next_word(&settings));
    TRY(share_depth(share->path));
    for (char *key; (key = next_word(&settings));) {
        const char *value = cut_value(key);
        if (!names_alike(key, "above") || !value || !text_to_double(value, &share->threshold))
            return error_set(EINVAL, "after tree= may only come a number, as in above=20");
    }
    return 0;
}

static bool starts_with_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && strspn(text + length, " \t");
}

/* LIKWID's files know no such details, and may indent their metrics. */
static int read_metric_detail(void *context, struct line *line)
{
    struct group_file *file = ((struct group_file_reader *)context)->file;
    struct metric_line *metric = &file->metrics[file->metric_count - 1];
    if (strncasecmp(line->text, "tree=", strlen("tree=")) == 0)
        return read_share(line->text, &metric->share);
    bool is_meaning = metric->share.path && starts_with_word(line->text, "means");
    if (!is_meaning && !starts_with_word(line->text, "note"))
        return read_metric(context, line);
    next_word(&line->text);
    *(is_meaning ? &metric->share.meaning : &metric->note) = line->text;
    return 0;
}

static int read_file(struct group_file_reader reader, const struct data_file *origin)
{
    static const struct keyword keywords[] = {
        {"SHORT", .header = read_summary},
        {"EXTENDS", .header = read_extends},
        {"REQUIRE_NOHT", .header = read_no_smt},
        {"LUA", .header = refuse_lua},
        {"EVENTSET", .row = read_event},
        {"METRICS", .row = read_metric, .detail = read_metric_detail},
        {0},
    };
    return sections_read(reader.arena, reader.lineage, origin, keywords, &reader,
                         reader.extended ? NULL : &reader.file->description);
}

int group_file_read(struct arena *arena, const struct data_files *files,
                    const struct data_file *origin, struct group_file *file)
{
    *file = (struct group_file){.name = origin->name, .path = origin->path};
    struct lineage lineage = {0};
    TRY(read_file((struct group_file_reader){arena, files, &lineage, file, false}, origin));
    if (!file->event_count && !file->metric_count)
        return error_set(EINVAL, "%s has no events or metrics; add an EVENTSET or METRICS section",
                         origin->path);
    return 0;
}
