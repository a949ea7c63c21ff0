#include "events/event_text.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>

#include "events/breakpoint.h"
#include "events/event_list.h"
#include "events/event_name.h"
#include "events/inventory.h"
#include "events/likwid_event.h"
#include "events/names.h"
#include "events/pmu_form.h"
#include "events/tracepoints.h"
#include "support/text.h"

static int found_if(int result)
{
    return result < 0 ? result : 1;
}

/* TYPE:CONFIG, the numbers of perf_event_open. */
static int encode_numbers(const struct encoder *encoder, uint64_t type, uint64_t config,
                          struct encoding *encoding)
{
    for (const struct generic_event *event = generic_events; event->name; event++)
        if (event->type == type && type < SENSOR_TYPE && event->config == config)
            return encode_generic(encoder, event, encoding);
    TRY(catalog_need(encoder->catalog, CATALOG_PMUS));
    struct pmu_list all = {0};
    TRY(pmus_matching(&encoder->catalog->pmus, encoder->arena, "*", &all));
    const char *terms = arena_printf(encoder->arena, "config=%" PRIu64, config);
    if (!terms)
        return error_no_memory();
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->type == type)
            return encode_terms(encoder, &(struct pmu_list){&all.items[i], 1}, terms, encoding);
    encoding->event.gap = gap_stated(encoder->catalog, "the kernel has no PMU of this type", NULL);
    return 0;
}

static bool parse_numbers(char *text, uint64_t *type, uint64_t *config)
{
    char *colon = strchr(text, ':');
    if (!colon)
        return false;
    *colon = '\0';
    bool parsed = text_to_u64(text, type) && text_to_u64(colon + 1, config);
    *colon = ':';
    return parsed;
}

/* perf takes a cache's name alone for its loads. Two such names are groups here. */
static int encode_bare_cache(const struct encoder *encoder, const char *name,
                             struct encoding *encoding)
{
    const char *loads = arena_printf(encoder->arena, "%s-loads", name);
    const struct generic_event *generic =
        loads && !name_listed("L2,branch", name) ? generic_event_named(loads) : NULL;
    return generic ? found_if(encode_generic(encoder, generic, encoding)) : 0;
}

/* Unless the name is a slip for another event, gives the reason why tracefs cannot tell. */
static int miss_tracepoint(const struct encoder *encoder, const char *name,
                           struct encoding *encoding)
{
    const char *before_colon = arena_strndup(encoder->arena, name, strcspn(name, ":"));
    if (!before_colon)
        return error_no_memory();
    if (generic_event_named(before_colon))
        return modifiers_apply(encoder, strchr(name, ':'), encoding);
    struct suggestion suggestion = {.typed = name};
    inventory_suggest(encoder->catalog, encoder->arena, &suggestion);
    if (suggestion.best[0] && suggestion.distance <= 2)
        return 0;
    encoding->event.gap = tracepoints_gap(encoder);
    if (!encoding->event.gap.status && tracepoint_is_pattern(name))
        return error_set(EINVAL, "a pattern must match tracepoints, and stand in a list of events");
    return encoding->event.gap.status != CW_STATUS_NONE;
}

/* An event without modifiers and terms. */
static int encode_bare(const struct encoder *encoder, char *name, struct encoding *encoding)
{
    uint64_t type, config;
    if (names_alike(name, "duration_time")) {
        encoding->is_wall_time = true;
        encoding->event.gap = (struct gap){CW_STATUS_UNSUPPORTED, "duration_time is not a counter",
                                           "In a formula, write time, which is in seconds."};
        return 1;
    }
    if (text_starts_with(name, "mem:"))
        return found_if(encode_breakpoint(encoder, name + strlen("mem:"), encoding));
    if (parse_numbers(name, &type, &config))
        return found_if(encode_numbers(encoder, type, config, encoding));
    int found = encode_tracepoint(encoder, name, encoding);
    found = found ? found : encode_name(encoder, name, encoding);
    found = found ? found : encode_bare_cache(encoder, name, encoding);
    /* perf's name for it, where sysfs lacks it. */
    if (!found && strcmp(name, "slots") == 0)
        found = encode_name(encoder, "TOPDOWN.SLOTS", encoding);
    if (found > 0 && strncasecmp(name, "L2-", 3) == 0 && generic_event_named(name))
        encoding->event.note = "perf's L2 means the last-level cache";
    return found;
}

/* As encode_bare(), when nothing else is left to try. */
static int encode_last(const struct encoder *encoder, char *name, struct encoding *encoding)
{
    int found = encode_bare(encoder, name, encoding);
    return found || !tracepoint_has_form(name) ? found : miss_tracepoint(encoder, name, encoding);
}

/*
 * In libpfm4's spelling a word after a colon may belong to the name, as in L2_LINES_IN:S. A dot or
 * a hyphen in the name tells that the spelling is perf's.
 */
static bool may_be_libpfm(const struct encoder *encoder, const char *text, const char *letters)
{
    const char *name = arena_strndup(encoder->arena, text, strcspn(text, ":"));
    uint64_t raw;
    if (!name || letters[strspn(letters, "SIDPRWe")] || strcmp(name, "mem") == 0)
        return false;
    return strchr(text, '=') || !(strpbrk(name, ".-") || generic_event_named(name) ||
                                  raw_code_parse(name, &raw) || names_alike(name, "duration_time"));
}

/* NAME[:modifiers]..., or one of LIKWID's strings. */
static int encode_without_terms(const struct encoder *encoder, char *text,
                                struct encoding *encoding)
{
    char *colon = strchr(text, ':');
    if (colon && likwid_is_counter(colon + 1)) {
        *colon = '\0';
        return encode_likwid(encoder, text, colon + 1, encoding);
    }
    const char *whole = arena_strdup(encoder->arena, text);
    if (!whole)
        return error_no_memory();
    int found = 0;
    while (!found && (colon = strrchr(text, ':')) && are_modifiers(colon + 1)) {
        if (may_be_libpfm(encoder, text, colon + 1))
            found = encode_bare(encoder, text, encoding);
        if (!found)
            *colon = '\0';
    }
    found = found ? found : encode_last(encoder, text, encoding);
    return found <= 0 ? found : found_if(modifiers_apply(encoder, whole + strlen(text), encoding));
}

/* What stands before the slashes is a PMU, or else an event. */
static int encode_before_terms(const struct encoder *encoder, char *head,
                               const struct typed_terms *terms, struct encoding *encoding)
{
    struct pmu_list pmus = {0};
    if (!generic_event_named(head) && !strchr(head, ':'))
        TRY(pmus_named(encoder, head, &pmus));
    if (pmus.count)
        return encode_on_pmus(encoder, &pmus, terms, encoding);
    int found = encode_without_terms(encoder, head, encoding);
    if (found)
        return found < 0 ? found : encoding_add_terms(encoder, terms, encoding);
    if (strpbrk(head, ".:"))
        return error_set(ENOENT, "there is no event '%.200s'; measure -e lists them", head);
    return encode_missing_pmu(encoder, head, encoding);
}

/* PMU/terms/modifiers or EVENT/terms/modifiers */
static int encode_with_terms(const struct encoder *encoder, char *text, char *slash,
                             struct encoding *encoding)
{
    char *closing = find_unquoted(slash + 1, "/");
    if (slash == text || !*closing)
        return error_set(EINVAL, "an event on a PMU reads pmu/term=value,.../, with both slashes");
    *slash = *closing = '\0';
    struct typed_terms terms = {0};
    TRY(typed_terms_parse(encoder->arena, slash + 1, &terms));
    TRY(encode_before_terms(encoder, text, &terms, encoding));
    TRY(note_join(encoder->arena, &encoding->event.note, terms.note));
    if (terms.name)
        encoding->event.name = terms.name;
    return found_if(modifiers_apply(encoder, closing + 1, encoding));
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
    char *slash = event_find_terms(copy);
    int found = *slash == '/' ? encode_with_terms(encoder, copy, slash, encoding)
                              : encode_without_terms(encoder, copy, encoding);
    return found < 0 && strpbrk(text, "/:") ? error_prefix(found, "%.200s", text) : found;
}
