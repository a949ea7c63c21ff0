#include "events/likwid_names.h"

#include <string.h>

#include "data/builtin.h"
#include "events/catalog_contents.h"
#include "events/names.h"
#include "support/text.h"

static struct likwid_name parse(char *line)
{
    struct likwid_name parsed = {.name = next_word(&line)};
    const char *verb = next_word(&line);
    if (strcmp(verb, "not") == 0) {
        parsed.refusal = line;
        return parsed;
    }
    bool is_event = strcmp(verb, "is") == 0;
    const char *subject = next_word(&line);
    parsed.terms = next_word(&line);
    if (is_event)
        parsed.event = subject;
    else if (strcmp(subject, "core") != 0)
        parsed.pmus = subject;
    if (*line)
        parsed.note = line;
    else if (!is_event && text_starts_with(parsed.terms, "event="))
        parsed.note = "the vendor's table does not list LIKWID's code for it";
    return parsed;
}

static int search(const struct catalog *catalog, struct arena *arena, const char *text,
                  const char *name, struct likwid_name **lines, size_t *count)
{
    bool applies = false;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        bool is_heading = text_starts_with(text, "FOR ");
        if (!is_heading &&
            (!applies || text == end || (name && names_compare(text, strcspn(text, " "), name))))
            continue;
        char *line = arena_strndup(arena, text, (size_t)(end - text));
        if (!line)
            return error_no_memory();
        const char *cpus = line + strlen("FOR ");
        if (is_heading)
            applies = name_listed(cpus, catalog->machine->identity.vendor) ||
                      (catalog->match.likwid && name_listed(cpus, catalog->match.likwid));
        else
            TRY(ARENA_PUSH(arena, *lines, *count, parse(line)));
    }
    return 0;
}

int likwid_names_find(struct catalog *catalog, struct arena *arena, const char *name,
                      struct likwid_name **lines, size_t *count)
{
    *lines = NULL;
    *count = 0;
    TRY(catalog_need(catalog, CATALOG_MATCH));
    for (const struct builtin_file *file = builtin_files; file->folder; file++)
        if (strcmp(file->folder, "likwid") == 0)
            TRY(search(catalog, arena, file->text, name, lines, count));
    return 0;
}
