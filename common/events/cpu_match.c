/* Chooses the CPU file by its MATCH lines, without reading what else the files define. */
#include <string.h>

#include "events/cpu_file.h"
#include "events/names.h"
#include "events/ranges.h"
#include "events/sections.h"

struct matcher {
    const struct cpu_identity *identity;
    struct cpu_match match;
    bool matched;
};

static int condition_holds(const struct cpu_identity *identity, const char *key, const char *value)
{
    bool arm = identity->implementer != 0, x86 = !arm && identity->family != 0;
    const struct {
        const char *key;
        unsigned number;
        bool known;
    } fields[] = {
        {"family", identity->family, x86},     {"model", identity->model, x86},
        {"stepping", identity->stepping, x86}, {"implementer", identity->implementer, arm},
        {"part", identity->part, arm},         {"variant", identity->variant, arm},
        {"revision", identity->revision, arm},
    };
    if (names_alike(key, "vendor"))
        return name_listed(value, identity->vendor);
    for (size_t i = 0; i < LENGTH(fields); i++) {
        if (names_alike(key, fields[i].key)) {
            int held = ranges_hold(value, fields[i].number);
            return held < 0 ? held : held && fields[i].known;
        }
    }
    return error_set(EINVAL,
                     "'%.200s' is none of vendor, family, model, stepping, implementer, "
                     "part, variant, revision, likwid, pfm and table",
                     key);
}

static int read_match(void *context, struct line *line)
{
    struct matcher *matcher = context;
    struct cpu_match match = matcher->match;
    size_t conditions = 0, held = 0;
    for (char *key; (key = next_word(&line->text));) {
        const char *value = cut_value(key);
        if (!value)
            return error_set(EINVAL, "'%.200s' needs a value, as in family=6", key);
        if (names_alike(key, "likwid")) {
            match.likwid = value;
        } else if (names_alike(key, "pfm")) {
            match.pfm = value;
        } else if (names_alike(key, "table")) {
            match.table = value;
        } else {
            int result = condition_holds(matcher->identity, key, value);
            TRY(result);
            conditions++;
            held += (size_t)result;
        }
    }
    if (!conditions)
        return error_set(EINVAL, "a MATCH line needs a condition, such as model=0x6A");
    if (held == conditions && !matcher->matched) {
        matcher->matched = true;
        matcher->match = match;
    }
    return 0;
}

static int read_title(void *context, struct line *line)
{
    ((struct matcher *)context)->match.title = line->text;
    return 0;
}

static const struct keyword keywords[] = {
    {"SHORT", .header = read_title},
    {"MATCH", .row = read_match},
    {"EXTENDS", .header = line_pass_over},
    {"CHECKED", .header = line_pass_over},
    {"PMUS", .row = line_pass_over, .detail = line_pass_over},
    {"EVENTS", line_pass_over, line_pass_over, line_pass_over},
    {"QUANTITIES", .row = line_pass_over, .detail = line_pass_over},
    {0},
};

/*
 * Our own files are known to be sound, and a blank line ends their MATCH. Reading only that far
 * keeps the search quick however many there are. Gives 0 if the file has no MATCH.
 */
static int cut_after_match(struct arena *arena, struct data_file *file)
{
    const char *match = strstr(file->text, "\nMATCH\n");
    const char *end = match ? strstr(match, "\n\n") : NULL;
    if (end && !(file->text = arena_strndup(arena, file->text, (size_t)(end - file->text))))
        return error_no_memory();
    return match != NULL;
}

int cpu_match_find(struct arena *arena, const struct data_files *files,
                   const struct cpu_identity *identity, struct cpu_match *match)
{
    *match = (struct cpu_match){.title = "generic"};
    for (size_t i = 0; i < files->count; i++) {
        const struct data_file *file = &files->items[i];
        struct matcher matcher = {identity, {file, .title = file->name}, false};
        struct arena scratch = {0};
        struct data_file head = *file;
        int result = head.text ? cut_after_match(&scratch, &head) : 1;
        if (result > 0)
            result = sections_read(&scratch, &(struct lineage){0}, &head, keywords, &matcher, NULL);
        if (result >= 0 && matcher.matched) {
            arena_adopt(arena, &scratch);
            *match = matcher.match;
            return 0;
        }
        arena_release(&scratch);
        TRY(result);
    }
    return 0;
}
