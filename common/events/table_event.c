#include "events/table_event.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events/names.h"
#include "support/text.h"

/* Plain hwloc XML is taken to have every unit of its table, with codes that nobody can tell. */
static int assume_unit(struct catalog *catalog, const char *pattern, struct pmu **pmu)
{
    struct arena *arena = &catalog->arena;
    struct pmu_list *known = &catalog->table_units;
    for (size_t i = 0; i < known->count; i++)
        if (pmu_name_matches(pattern, (*pmu = known->items[i])->name))
            return 0;
    struct pmu_class *class = ARENA_NEW(arena, struct pmu_class, 1);
    const char *name = arena_strndup(arena, pattern, strcspn(pattern, "|"));
    if (!class || !name || !(*pmu = ARENA_NEW(arena, struct pmu, 1)))
        return error_no_memory();
    *class = (struct pmu_class){name, name, .reach = REACH_DIE};
    **pmu =
        (struct pmu){name, PERF_TYPE_RAW, .assumed = class, .all = &catalog->pmus, .loaded = true};
    return ARENA_PUSH(arena, known->items, known->count, *pmu);
}

static bool is_of_unit(const struct table_event *event)
{
    return event->pmus && !text_starts_with(event->pmus, "cpu_");
}

static int find_pmus(const struct encoder *encoder, const struct table_event *event,
                     struct pmu_list *pmus)
{
    struct catalog *catalog = encoder->catalog;
    /* Where Arm cores differ, the identity and so the table are those of the first kind. */
    if (!event->pmus) {
        *pmus = (struct pmu_list){catalog->cores.items, catalog->cores.count > 0};
        return 0;
    }
    TRY(pmus_matching(&catalog->pmus, encoder->arena, event->pmus, pmus));
    if (pmus->count || !catalog->pmus.assumed || !is_of_unit(event))
        return 0;
    struct pmu *pmu = NULL;
    TRY(assume_unit(catalog, event->pmus, &pmu));
    return ARENA_PUSH(encoder->arena, pmus->items, pmus->count, pmu);
}

static const char *driver_of(const char *pmus)
{
    return text_starts_with(pmus, "uncore_") ? "intel-uncore"
           : text_starts_with(pmus, "amd_")  ? "amd-uncore"
                                             : NULL;
}

/* Most of Intel's units call the counter mask their threshold. */
static const char *terms_for(struct arena *arena, struct pmu *pmu, const char *terms)
{
    const char *mask = strstr(terms, ",cmask=");
    if (!mask || pmu->core || pmu_format(pmu, "cmask"))
        return terms;
    return arena_printf(arena, "%.*s,%s%s", (int)(mask - terms), terms,
                        pmu_format(pmu, "threshold") ? "threshold" : "thresh", strchr(mask, '='));
}

/*
 * A chip may leave out some of Arm's common events, which then open and count nothing. The kernel
 * names those that it has, and has known them all since it has told the number of slots.
 */
static bool is_left_out(const struct encoder *encoder, const struct pmu_event *pmu_event,
                        const char *name)
{
    enum { SOFTWARE_INCREMENT = 0, CHAIN = 0x1e, ALWAYS_NAMED = 0x31, COMMON = 0x40 };
    const struct pmu *pmu = pmu_event->pmu;
    uint64_t code = pmu_event->code.config[0];
    return encoder->catalog->machine->identity.implementer && pmu->core && code < COMMON &&
           code != SOFTWARE_INCREMENT && code != CHAIN &&
           pmu_read(pmu, encoder->arena, "events", "cpu_cycles") &&
           !pmu_read(pmu, encoder->arena, "events", name) &&
           (code < ALWAYS_NAMED || pmu_read(pmu, encoder->arena, "caps", "slots"));
}

/* Adds an entry on all its boxes or on none: part of a sum would be a wrong number. */
static int add_entry(const struct encoder *encoder, const struct table_event *event,
                     struct encoding *encoding, struct gap *gap)
{
    struct pmu_list pmus = {0};
    TRY(find_pmus(encoder, event, &pmus));
    if (!pmus.count && is_of_unit(event))
        *gap = gap_no_unit(encoder->catalog, encoder->arena, event->pmus, driver_of(event->pmus));
    if (!pmus.count)
        return 0;
    if (event->marks & MARK_LOST_MASK) {
        *gap = gap_stated(encoder->catalog, "its table lacks its unit mask",
                          "Write it as pmu/event=...,umask=.../, from the vendor's manual.");
        return 0;
    }
    struct encoding part = {0};
    const char *terms = terms_for(encoder->arena, pmus.items[0], event->terms);
    int result = terms ? encode_terms(encoder, &pmus, terms, &part) : error_no_memory();
    if ((result == -ENOENT || result == -ERANGE) && pmus.items[0]->assumed) {
        *gap = gap_no_unit(encoder->catalog, encoder->arena, pmus.items[0]->name, NULL);
        return 0;
    }
    if (result == -ENOENT || result == -ERANGE) {
        const char *pmu = pmus.items[0]->name;
        const char *reason =
            arena_printf(encoder->arena, "the kernel's %.*s driver has no such event",
                         (int)pmu_family_length(pmu), pmu);
        *gap = gap_stated(encoder->catalog, reason, "A newer kernel may have it.");
        return reason ? 0 : error_no_memory();
    }
    if (result < 0)
        return error_prefix(result, "the table's %.200s", event->name);
    if (part.pmu_event_count && is_left_out(encoder, part.pmu_events, event->name))
        encoding_withdraw(
            &part, gap_stated(encoder->catalog, "this chip is built without that event", NULL));
    if (part.event.gap.status)
        *gap = part.event.gap;
    for (size_t i = 0; i < part.pmu_event_count; i++) {
        part.pmu_events[i].counters = event->counters;
        encoding->event.shared = part.event.shared;
        TRY(ARENA_PUSH(encoder->arena, encoding->pmu_events, encoding->pmu_event_count,
                       part.pmu_events[i]));
    }
    return 0;
}

static int add_caveats(struct arena *arena, const struct table_event *event, const char **note)
{
    const char *errata =
        event->errata ? arena_printf(arena, "the vendor lists errata for it: %s", event->errata)
                      : "";
    if (!errata)
        return error_no_memory();
    TRY(note_join(arena, note, *errata ? errata : NULL));
    if (event->marks & MARK_EXPERIMENTAL)
        TRY(note_join(arena, note, "the vendor calls it experimental and has not validated it"));
    if (event->marks & MARK_ONLY_PRECISE)
        TRY(note_join(arena, note, "the vendor defines it only for precise sampling"));
    return 0;
}

/* Puts an entry of the table in the place of a kind of core that the CPU file left out. */
static int fill_in(struct arena *arena, const struct pmu_event *offered, struct encoding *encoding)
{
    for (size_t i = 0; i < encoding->pmu_event_count; i++) {
        if (encoding->pmu_events[i].pmu != offered->pmu)
            continue;
        if (encoding->pmu_events[i].gap.status)
            encoding->pmu_events[i] = *offered;
        else if (pmu_events_alike(&encoding->pmu_events[i], offered))
            encoding->pmu_events[i].counters = offered->counters;
        return 0;
    }
    if (!offered->pmu->core || encoding->event.shared)
        return 0;
    return ARENA_PUSH(arena, encoding->pmu_events, encoding->pmu_event_count, *offered);
}

int encode_table_entries(const struct encoder *encoder, struct table found,
                         struct encoding *encoding)
{
    struct encoding own = *encoding;
    struct gap gap = gap_stated(encoder->catalog, "this CPU has no such event", NULL);
    encoding_withdraw(&own, (struct gap){0});
    own.never_occurs = false;
    own.event.scale = found.events[0].scale;
    own.event.unit = found.events[0].unit;
    for (size_t i = 0; i < found.event_count; i++) {
        size_t before = own.pmu_event_count;
        TRY(add_entry(encoder, &found.events[i], &own, &gap));
        if (own.pmu_event_count > before)
            TRY(add_caveats(encoder->arena, &found.events[i], &own.event.note));
    }
    if (encoding->pmu_event_count) {
        encoding->event.note = own.event.note;
        for (size_t i = 0; i < own.pmu_event_count; i++)
            TRY(fill_in(encoder->arena, &own.pmu_events[i], encoding));
    } else if (own.pmu_event_count) {
        *encoding = own;
        TRY(encoding_mark_other_kinds(encoder, encoding));
    } else if (!encoding->event.gap.status) {
        encoding->event.gap = gap;
    }
    return 1;
}

int encode_table_name(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    /* Only the kernel's own names have hyphens, and they need no table. */
    if (strchr(name, '-'))
        return 0;
    struct table found;
    TRY(catalog_need(encoder->catalog, CATALOG_TABLES));
    TRY(tables_find_event(&encoder->catalog->tables, encoder->arena, name, &found));
    return found.event_count ? encode_table_entries(encoder, found, encoding) : 0;
}
