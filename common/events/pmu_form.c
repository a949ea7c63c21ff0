#include "events/pmu_form.h"

#include <string.h>

#include "events/event_name.h"
#include "events/inventory.h"
#include "events/names.h"

/* All of the terms but one, which may be NO_INDEX. NULL if memory runs out. */
static const char *join(struct arena *arena, const struct typed_terms *terms, size_t left_out)
{
    const char *text = "";
    for (size_t i = 0; text && i < terms->code_count; i++)
        if (i != left_out)
            text = arena_printf(arena, "%s%s%s", text, *text ? "," : "", terms->codes[i]);
    return text;
}

static int change_codes(const struct encoder *encoder, const char *terms, struct encoding *encoding)
{
    if (!terms)
        return error_no_memory();
    for (size_t i = 0; *terms && i < encoding->pmu_event_count; i++) {
        struct pmu_event *pmu_event = &encoding->pmu_events[i];
        if (pmu_event->gap.status)
            continue;
        if (!pmu_event->pmu || pmu_event->generic)
            return error_set(EINVAL,
                             "the kernel chooses this event's code, so it takes no term such as "
                             "'%.200s'",
                             terms);
        TRY(terms_encode(pmu_event->pmu, encoder->arena, terms, &pmu_event->code));
    }
    encoding_check_top_down(encoder, encoding);
    return 0;
}

int encoding_add_terms(const struct encoder *encoder, const struct typed_terms *terms,
                       struct encoding *encoding)
{
    if (encoding->is_wall_time && terms->code_count)
        return error_set(EINVAL, "a time takes no term such as '%.200s'", terms->codes[0]);
    return change_codes(encoder, join(encoder->arena, terms, NO_INDEX), encoding);
}

static bool all_have_event(const struct encoder *encoder, const struct pmu_list *pmus,
                           const char *name)
{
    for (size_t i = 0; name && i < pmus->count; i++)
        if (!pmu_read(pmus->items[i], encoder->arena, "events", name))
            return false;
    return name != NULL;
}

/* The first term that sysfs does not explain, which must then name an event; or NO_INDEX. */
static size_t find_foreign_name(const struct encoder *encoder, const struct pmu_list *pmus,
                                const struct typed_terms *terms)
{
    for (size_t i = 0; i < terms->code_count; i++) {
        const char *term = terms->codes[i];
        uint64_t raw;
        if (strchr(term, '=') || pmu_format(pmus->items[0], term) || raw_code_parse(term, &raw) ||
            all_have_event(encoder, pmus, term))
            continue;
        /* As in cpu_atom/cycles/, where the kernel's own name for the event is cpu-cycles. */
        const struct generic_event *generic = generic_event_named(term);
        if (!generic || !all_have_event(encoder, pmus, generic->other_name))
            return i;
        terms->codes[i] = generic->other_name;
    }
    return NO_INDEX;
}

static bool is_on(const struct pmu_event *pmu_event, const struct pmu_list *pmus)
{
    for (size_t i = 0; i < pmus->count; i++)
        if (pmu_event->pmu ? pmu_event->pmu == pmus->items[i]
                           : pmu_event->type == pmus->items[i]->type)
            return true;
    return false;
}

static int keep_on(const struct encoder *encoder, const struct pmu_list *pmus, const char *name,
                   struct encoding *encoding)
{
    if (!encoding->pmu_event_count)
        return 0;
    const struct pmu *own = encoding->pmu_events[0].pmu, *named = pmus->items[0];
    size_t kept = 0;
    bool counts = false;
    for (size_t i = 0; i < encoding->pmu_event_count; i++) {
        if (!is_on(&encoding->pmu_events[i], pmus))
            continue;
        counts |= !encoding->pmu_events[i].gap.status;
        encoding->pmu_events[kept++] = encoding->pmu_events[i];
    }
    encoding->pmu_event_count = kept;
    if (counts)
        return 0;
    if (!own || !own->core || !named->core)
        return error_set(EINVAL, "%.200s is an event of %s, not of %s", name,
                         own ? own->name : "the kernel itself", named->name);
    encoding_withdraw(encoding, gap_not_on_kind(encoder->arena, named));
    return 0;
}

/* No name in sysfs has a dot, so this was meant as one of the vendor's. */
static int refuse_vendor_name(const struct encoder *encoder, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    inventory_suggest(encoder->catalog, encoder->arena, &suggestion);
    return name_unknown("event", &suggestion, "measure -e lists them");
}

int encode_on_pmus(const struct encoder *encoder, const struct pmu_list *pmus,
                   const struct typed_terms *terms, struct encoding *encoding)
{
    size_t index = find_foreign_name(encoder, pmus, terms);
    const char *name = index == NO_INDEX ? NULL : terms->codes[index];
    int found = name ? encode_name(encoder, name, encoding) : 0;
    TRY(found);
    if (found) {
        encoding->never_occurs = false;
        TRY(keep_on(encoder, pmus, name, encoding));
        return change_codes(encoder, join(encoder->arena, terms, index), encoding);
    }
    if (name && strchr(name, '.'))
        return refuse_vendor_name(encoder, name);
    const char *all = join(encoder->arena, terms, NO_INDEX);
    if (all && !*all)
        return error_set(EINVAL, "name an event or its terms between the slashes");
    return all ? encode_terms(encoder, pmus, all, encoding) : error_no_memory();
}
