#include "events/event_text.h"

#include <string.h>
#include <strings.h>

#include "events/event_name.h"
#include "events/likwid_event.h"
#include "support/text.h"

char *event_list_next(char **rest)
{
    char *start = *rest;
    if (!start)
        return NULL;
    bool in_terms = false;
    char *end = start;
    for (; *end && (in_terms || *end != ','); end++)
        in_terms ^= *end == '/';
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return text_trim(start);
}

static bool parse_modes(const char *letters, unsigned *modes)
{
    if (!*letters || letters[strspn(letters, "uk")])
        return false;
    *modes = (strchr(letters, 'u') ? MODE_USER : 0) | (strchr(letters, 'k') ? MODE_KERNEL : 0);
    return true;
}

/* Takes perf's name=NAME out of the terms. */
static int cut_name(struct arena *arena, char *terms, const char **name)
{
    for (char *term = terms; *term; term += strspn(term, ", ")) {
        size_t length = strcspn(term, ",");
        if (strncasecmp(term, "name=", 5) != 0) {
            term += length;
            continue;
        }
        bool quoted = length >= 7 && term[5] == '\'' && term[length - 1] == '\'';
        if (!(*name = arena_strndup(arena, term + 5 + quoted, length - 5 - 2 * (size_t)quoted)))
            return error_no_memory();
        if (!**name)
            return error_set(EINVAL, "name= needs a name");
        const char *after = term + length + (term[length] == ',');
        memmove(*after || term == terms ? term : term - 1, after, strlen(after) + 1);
        break;
    }
    return 0;
}

/* pmu/terms/modes */
static int encode_pmu_form(const struct encoder *encoder, char *text, struct encoding *encoding)
{
    const char *pmu = strsep(&text, "/");
    char *terms = strsep(&text, "/");
    if (!text || !*pmu || !*terms)
        return error_set(EINVAL, "an event on a PMU reads pmu/term=value,.../, with both slashes");
    if (*text && !parse_modes(text + (*text == ':'), &encoding->modes))
        return error_set(EINVAL, "only the modifiers u and k may follow the terms, not '%.200s'",
                         text);
    TRY(cut_name(encoder->arena, terms, &encoding->event.name));
    TRY(encode_on_named_pmu(encoder, pmu, terms, encoding));
    return 1;
}

static int encode_any_form(const struct encoder *encoder, char *text, struct encoding *encoding)
{
    if (strchr(text, '/'))
        return encode_pmu_form(encoder, text, encoding);
    char *colon = strchr(text, ':');
    if (colon && likwid_is_counter(colon + 1)) {
        *colon = '\0';
        return encode_likwid(encoder, text, colon + 1, encoding);
    }
    while ((colon = strrchr(text, ':'))) {
        unsigned modes;
        if (!parse_modes(colon + 1, &modes))
            break;
        encoding->modes |= modes;
        *colon = '\0';
    }
    return encode_name(encoder, text, encoding);
}

int encode_text(const struct encoder *encoder, const char *text, struct encoding *encoding)
{
    if (strlen(text) > EVENT_MOST_LENGTH)
        return error_set(E2BIG, "an event may have at most %d characters: '%.40s...'",
                         EVENT_MOST_LENGTH, text);
    *encoding = (struct encoding){.event.name = text};
    char *copy = arena_strdup(encoder->arena, text);
    if (!copy)
        return error_no_memory();
    int found = encode_any_form(encoder, copy, encoding);
    if (found > 0 && encoding->modes && encoding->event.shared)
        found = error_set(EINVAL, "a shared unit cannot tell user from kernel mode");
    return found < 0 && strpbrk(text, "/:") ? error_prefix(found, "%.200s", text) : found;
}
