#include "events/terms.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "events/pmu.h"
#include "events/ranges.h"
#include "support/text.h"

/* The index of a config word by its name, or -1. */
static int config_word(const char *name, size_t length)
{
    static const char *const names[CONFIG_WORDS] = {"config", "config1", "config2", "config3"};
    for (int i = 0; i < CONFIG_WORDS; i++)
        if (length == strlen(names[i]) && strncasecmp(name, names[i], length) == 0)
            return i;
    return -1;
}

int bit_field_parse(const char *text, struct bit_field *field)
{
    size_t length = strcspn(text, ":");
    int word = config_word(text, length);
    uint64_t mask = 0;
    if (word < 0 || !text[length] || !ranges_to_mask(text + length + 1, &mask))
        return error_set(EINVAL, "'%.200s' is not a range of bits such as config:0-7", text);
    *field = (struct bit_field){(unsigned)word, mask};
    return 0;
}

uint64_t bit_field_get(struct bit_field field, const uint64_t *config)
{
    uint64_t value = 0, next = 1;
    for (uint64_t bits = field.mask; bits; bits &= bits - 1, next <<= 1)
        if (config[field.word] & bits & -bits)
            value |= next;
    return value;
}

/* False if the value does not fit. */
static bool bit_field_set(struct bit_field field, uint64_t value, uint64_t *config)
{
    config[field.word] &= ~field.mask;
    for (uint64_t bits = field.mask; bits; bits &= bits - 1, value >>= 1)
        if (value & 1)
            config[field.word] |= bits & -bits;
    return value == 0;
}

bool hex_parse(const char *text, uint64_t *value)
{
    text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    if (!length || length > 16 || text[length])
        return false;
    *value = strtoull(text, NULL, 16);
    return true;
}

bool raw_code_parse(const char *text, uint64_t *config)
{
    return *text == 'r' && strcmp(text, "read") != 0 && hex_parse(text + 1, config);
}

static int refuse_term(struct pmu *pmu, struct arena *arena, const char *term, bool bare)
{
    struct suggestion suggestion = {.typed = term};
    const char *const folders[] = {"format", "events"};
    const char *known = "config";
    for (size_t i = 0; pmu->assumed && known && i < pmu->format_count; i++) {
        suggestion_offer(&suggestion, pmu->formats[i].term);
        known = arena_printf(arena, "%s, %s", known, pmu->formats[i].term);
    }
    for (size_t i = 0; i < (bare ? 2U : 1U); i++) {
        const char **names;
        size_t count;
        pmu_list_names(pmu, arena, folders[i], &names, &count);
        for (size_t j = 0; j < count; j++) {
            suggestion_offer(&suggestion, names[j]);
            if (i == 0 && known)
                known = arena_printf(arena, "%s, %s", known, names[j]);
        }
    }
    const char *hint = known ? arena_printf(arena, "its terms are %s", known) : NULL;
    name_record_unknown(bare ? "term or event" : "term", &suggestion, hint);
    return error_prefix(-ENOENT, "%s", pmu->name);
}

static int set_term(struct pmu *pmu, struct arena *arena, const char *term, const char *text,
                    struct code *code)
{
    uint64_t value;
    if (!text_to_u64(text, &value))
        return error_set(EINVAL, "%.200s needs a decimal or 0x number, not '%.200s'", term, text);
    int word = config_word(term, strlen(term));
    if (word >= 0) {
        code->config[word] = value;
        return 0;
    }
    const char *bits = pmu_format(pmu, term);
    if (!bits && pmu->assumed && !pmu->format_count) {
        code->unknown = true;
        return 0;
    }
    if (!bits)
        return refuse_term(pmu, arena, term, false);
    struct bit_field field;
    TRY(bit_field_parse(bits, &field));
    if (!bit_field_set(field, value, code->config))
        return error_set(ERANGE, "%s=%s does not fit the %d bits that %s has for it", term, text,
                         __builtin_popcountll(field.mask), pmu->name);
    return 0;
}

static int read_scale(const struct pmu *pmu, struct arena *arena, const char *name,
                      struct code *code)
{
    const char *scale_file = arena_printf(arena, "%s.scale", name);
    const char *unit_file = arena_printf(arena, "%s.unit", name);
    if (!scale_file || !unit_file)
        return error_no_memory();
    const char *scale = pmu_read(pmu, arena, "events", scale_file);
    if (scale && (!text_to_double(scale, &code->scale) || code->scale <= 0))
        return error_set(EINVAL, "%s of %s does not hold a scale", scale_file, pmu->name);
    code->unit = pmu_read(pmu, arena, "events", unit_file);
    return 0;
}

/* Without sysfs any word may name an event, unless the terms have a code or it is nearly a term. */
static bool may_be_in_sysfs(struct pmu *pmu, const char *name, const char *typed,
                            const struct code *code)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < pmu->format_count; i++)
        suggestion_offer(&suggestion, pmu->formats[i].term);
    return !pmu->format_count ||
           !(code->unknown || code->config[0] || strcasestr(typed, "event=") ||
             strcasestr(typed, "config=") || (suggestion.best[0] && suggestion.distance <= 1));
}

/* `typed` is what the user wrote, which must supply each value that sysfs leaves open as "?". */
static int set_named_event(struct pmu *pmu, struct arena *arena, const char *name,
                           const char *typed, struct code *code)
{
    char *rest = pmu_read(pmu, arena, "events", name);
    if (!rest && pmu->assumed && may_be_in_sysfs(pmu, name, typed, code)) {
        code->unknown = true;
        return 0;
    }
    if (!rest)
        return refuse_term(pmu, arena, name, true);
    for (char *term; (term = strsep(&rest, ","));) {
        const char *value = cut_value(term);
        term = text_trim(term);
        if (!value || strcmp(value, "?") != 0)
            TRY(set_term(pmu, arena, term, value ? value : "1", code));
        else if (!strstr(typed, term))
            return error_set(EINVAL, "%s needs a value for %s", name, term);
    }
    return read_scale(pmu, arena, name, code);
}

int terms_encode(struct pmu *pmu, struct arena *arena, const char *terms, struct code *code)
{
    char *rest = arena_strdup(arena, terms);
    if (!rest)
        return error_no_memory();
    for (char *term; (term = strsep(&rest, ","));) {
        char *value = cut_value(term);
        term = text_trim(term);
        if (!*term)
            return error_set(EINVAL, "a term is empty in '%.200s'", terms);
        if (value || pmu_format(pmu, term))
            TRY(set_term(pmu, arena, term, value ? text_trim(value) : "1", code));
        else if (pmu_read(pmu, arena, "events", term) || !raw_code_parse(term, &code->config[0]))
            TRY(set_named_event(pmu, arena, term, terms, code));
    }
    return 0;
}
