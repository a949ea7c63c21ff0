#include "events/modifiers.h"

#include <string.h>

#include "events/event_list.h"
#include "events/names.h"
#include "events/plan.h"
#include "support/text.h"

#define LETTERS "ukhIGHpPSDWebR"
#define FILTERS "ukhIGH"

static const struct modifier {
    char letter;
    unsigned modes, flags;
    const char *note;
} modifiers[] = {
    {'u', .modes = MODE_USER},
    {'k', .modes = MODE_KERNEL},
    {'h', .modes = MODE_HYPERVISOR},
    {'I', .flags = COUNTER_NOT_IDLE, .note = "the kernel ignores :I on most PMUs"},
    {'G', .flags = COUNTER_IN_GUEST},
    {'H', .flags = COUNTER_IN_HOST},
    {'D', .flags = COUNTER_PINNED},
    {'e', .flags = COUNTER_EXCLUSIVE},
    {'p', .note = ":p is ignored, as it only concerns samples"},
    {'P', .note = ":P is ignored, as it only concerns samples"},
    {'S', .note = ":S is ignored, as it only concerns samples"},
    {'b', .note = ":b is ignored, as counters are read without BPF"},
};

bool are_modifiers(const char *letters)
{
    return *letters && !letters[strspn(letters, LETTERS)];
}

const char *modifiers_that_filter(struct arena *arena, const char *letters)
{
    char kept[sizeof FILTERS] = "", *end = kept;
    for (const char *filter = FILTERS; *filter; filter++)
        if (strchr(letters, *filter))
            *end++ = *filter;
    return arena_strdup(arena, kept);
}

/* What to say if the event's source takes these modifiers and does not heed them; or NULL. */
static const char *unheeded(const struct encoding *encoding, const char *letters)
{
    const struct pmu_event *first = encoding->pmu_event_count ? encoding->pmu_events : NULL;
    if (encoding->is_wall_time || (first && !first->pmu && first->type >= SENSOR_TYPE))
        return strpbrk(letters, FILTERS "De") ? "modifiers do not apply to it" : NULL;
    if (first && strpbrk(letters, "GH") && !(first->pmu && first->pmu->core))
        return "the kernel heeds :G and :H only on a core's PMU";
    return NULL;
}

int modifiers_apply(const struct encoder *encoder, const char *letters, struct encoding *encoding)
{
    struct event *event = &encoding->event;
    char stray = letters[strspn(letters, LETTERS ":")];
    if (stray)
        return error_set(EINVAL, "'%.200s' is not made of the modifiers " LETTERS,
                         letters + (*letters == ':'));
    if (event->shared && strpbrk(letters, FILTERS))
        return error_set(EINVAL, "a shared unit cannot tell user from kernel mode, or guest from "
                                 "host; give it no such modifier");
    for (const struct modifier *it = modifiers; it < modifiers + LENGTH(modifiers); it++) {
        if (!strchr(letters, it->letter))
            continue;
        encoding->modes |= it->modes;
        encoding->flags |= it->flags;
        TRY(note_join(encoder->arena, &event->note, it->note));
    }
    encoding->is_weak |= strchr(letters, 'W') != NULL;
    if (strchr(letters, 'R'))
        encoding_withdraw(encoding,
                          (struct gap){CW_STATUS_UNSUPPORTED,
                                       ":R asks for a latency from samples, which is not a count",
                                       "Leave out :R to count the event."});
    return note_join(encoder->arena, &event->note, unheeded(encoding, letters));
}

static int parse_name(char *value, const char **name)
{
    size_t length = value ? strlen(value = text_trim(value)) : 0;
    if (length >= 2 && value[0] == '\'' && value[length - 1] == '\'') {
        value[length - 1] = '\0';
        value++;
    }
    if (!value || !*value)
        return error_set(EINVAL, "name= needs a name");
    *name = value;
    return 0;
}

static const char *why_ignored(const char *term)
{
    if (name_listed("period,freq,time,call-graph,stack-size,max-stack,nr,branch_type,overwrite,"
                    "no-overwrite,aux-output,aux-action,aux-sample-size",
                    term))
        return "it only concerns samples";
    return names_alike(term, "percore")     ? "counts are shown by CPU and not by core"
           : names_alike(term, "metric-id") ? "it only concerns perf's metrics"
           : names_alike(term, "inherit")   ? "children always count"
                                            : NULL;
}

static int add_term(struct arena *arena, const char *term, struct typed_terms *terms)
{
    char *key = arena_strdup(arena, term);
    if (!key)
        return error_no_memory();
    char *value = cut_value(key);
    key = text_trim(key);
    if (!*key)
        return error_set(EINVAL, "a term is empty; is there a stray comma?");
    if (names_alike(key, "name"))
        return parse_name(value, &terms->name);
    if (names_alike(key, "no-inherit"))
        return error_set(EINVAL, "a program's threads and children always count; leave out %s",
                         key);
    const char *reason = why_ignored(key);
    if (!reason)
        return ARENA_PUSH(arena, terms->codes, terms->code_count, term);
    const char *note = arena_printf(arena, "%s is ignored, as %s", key, reason);
    return note ? note_join(arena, &terms->note, note) : error_no_memory();
}

int typed_terms_parse(struct arena *arena, char *text, struct typed_terms *terms)
{
    for (bool more = *text; more;) {
        char *end = find_unquoted(text, ",");
        more = *end;
        *end = '\0';
        TRY(add_term(arena, text_trim(text), terms));
        text = end + 1;
    }
    return 0;
}
