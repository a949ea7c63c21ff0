#include "events/encoding.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events/names.h"
#include "events/sensor_search.h"

bool pmu_event_is_shared(const struct pmu_event *pmu_event)
{
    return pmu_event->pmu &&
           ((pmu_event->class && pmu_event->class->reach && pmu_event->pmu->core) ||
            pmu_is_shared(pmu_event->pmu));
}

bool pmu_events_alike(const struct pmu_event *a, const struct pmu_event *b)
{
    return a->pmu == b->pmu && a->type == b->type &&
           memcmp(a->code.config, b->code.config, sizeof a->code.config) == 0;
}

static int add_pmu_event(const struct encoder *encoder, struct encoding *encoding,
                         struct pmu_event pmu_event)
{
    if (pmu_event.pmu && !pmu_event.class)
        pmu_event.class = catalog_class_of(encoder->catalog, pmu_event.pmu);
    struct event *event = &encoding->event;
    event->shared |= pmu_event_is_shared(&pmu_event);
    event->scale = event->scale ? event->scale : pmu_event.code.scale;
    event->unit = event->unit ? event->unit : pmu_event.code.unit;
    return ARENA_PUSH(encoder->arena, encoding->pmu_events, encoding->pmu_event_count, pmu_event);
}

int encode_in_kernel(const struct encoder *encoder, uint32_t type, struct code code,
                     struct encoding *encoding)
{
    return add_pmu_event(encoder, encoding, (struct pmu_event){.type = type, .code = code});
}

void encoding_withdraw(struct encoding *encoding, struct gap gap)
{
    encoding->pmu_events = NULL;
    encoding->pmu_event_count = 0;
    encoding->event.gap = gap;
}

/* These codes are the kernel's invention, and sysfs names them wherever it serves them. */
static bool is_unserved_top_down(const struct encoder *encoder, const struct pmu_event *pmu_event)
{
    enum { SLOTS = 0x400, FIRST_SHARE = 0x8000, SECOND_LEVEL = 0x8400, SHARE_BITS = 0x700 };
    const struct pmu *pmu = pmu_event->pmu;
    uint64_t code = pmu_event->code.config[0] & UINT16_MAX;
    bool is_share = (code & ~(uint64_t)SHARE_BITS) == FIRST_SHARE;
    if (!pmu || !pmu->core || pmu->assumed || pmu_event->generic || (code != SLOTS && !is_share) ||
        strcmp(encoder->catalog->machine->identity.vendor, "GenuineIntel") != 0)
        return false;
    const char *first_of_level = code < SECOND_LEVEL ? "topdown-retiring" : "topdown-heavy-ops";
    return !pmu_read(pmu, encoder->arena, "events", "slots") ||
           (is_share && !pmu_read(pmu, encoder->arena, "events", first_of_level));
}

void encoding_check_top_down(const struct encoder *encoder, struct encoding *encoding)
{
    static const struct gap unserved = {
        CW_STATUS_UNSUPPORTED, "the kernel does not offer this top-down counter",
        "It needs a recent CPU and Linux 5.10 or later; most virtual machines lack it."};
    for (size_t i = 0; i < encoding->pmu_event_count; i++)
        if (is_unserved_top_down(encoder, &encoding->pmu_events[i]))
            encoding_withdraw(encoding, unserved);
}

int encoding_mark_other_kinds(const struct encoder *encoder, struct encoding *encoding)
{
    if (!encoding->pmu_event_count || encoding->event.shared || !encoding->pmu_events[0].pmu->core)
        return 0;
    const struct pmu_list *cores = &encoder->catalog->cores;
    for (size_t i = 0; i < cores->count; i++) {
        bool present = false;
        for (size_t j = 0; j < encoding->pmu_event_count; j++)
            present |= encoding->pmu_events[j].pmu == cores->items[i];
        if (!present)
            TRY(add_pmu_event(
                encoder, encoding,
                (struct pmu_event){.pmu = cores->items[i],
                                   .gap = gap_not_on_kind(encoder->arena, cores->items[i])}));
    }
    return 0;
}

/* Whether a generic event is known to be missing. Only opening it tells for certain. */
static bool lacks_generic(const struct encoder *encoder, const struct pmu *pmu,
                          const struct generic_event *generic)
{
    if (generic->type != PERF_TYPE_HARDWARE)
        return false;
    bool is_reference = generic->config == PERF_COUNT_HW_REF_CPU_CYCLES;
    if (encoder->catalog->machine->identity.implementer)
        return is_reference;
    return is_reference && pmu_read(pmu, encoder->arena, "events", "cpu-cycles") &&
           !pmu_read(pmu, encoder->arena, "events", generic->name);
}

int encode_generic(const struct encoder *encoder, const struct generic_event *generic,
                   struct encoding *encoding)
{
    struct pmu_event pmu_event = {.generic = generic,
                                  .type = generic->type,
                                  .code = {{generic->config}, .unit = generic->unit}};
    if (generic->type == SENSOR_TYPE) {
        TRY(sensors_find(encoder->catalog, encoder->arena, (enum sensor_id)generic->config,
                         &encoding->event, &encoding->sensors));
        if (!encoding->sensors.count)
            return 0;
    }
    if (generic_event_needs_no_pmu(generic))
        return add_pmu_event(encoder, encoding, pmu_event);

    TRY(catalog_need(encoder->catalog, CATALOG_PMUS));
    const struct pmu_list *cores = &encoder->catalog->cores;
    for (size_t i = 0; i < cores->count; i++) {
        pmu_event.pmu = cores->items[i];
        if (cores->count > 1)
            pmu_event.code.config[0] = generic->config | (uint64_t)pmu_event.pmu->type
                                                             << PERF_PMU_TYPE_SHIFT;
        if (!lacks_generic(encoder, pmu_event.pmu, generic))
            TRY(add_pmu_event(encoder, encoding, pmu_event));
    }
    if (!encoding->pmu_event_count)
        encoding->event.gap = gap_stated(encoder->catalog, "this CPU has no such event", NULL);
    return encoding_mark_other_kinds(encoder, encoding);
}

static int add_terms(const struct encoder *encoder, struct pmu *pmu, const struct pmu_class *class,
                     const char *terms, struct encoding *encoding)
{
    struct pmu_event pmu_event = {.pmu = pmu, .class = class, .type = pmu->type};
    TRY(terms_encode(pmu, encoder->arena, terms, &pmu_event.code));
    return add_pmu_event(encoder, encoding, pmu_event);
}

int encode_terms(const struct encoder *encoder, const struct pmu_list *pmus, const char *terms,
                 struct encoding *encoding)
{
    for (size_t i = 0; i < pmus->count; i++)
        TRY(add_terms(encoder, pmus->items[i], NULL, terms, encoding));
    encoding_check_top_down(encoder, encoding);
    return 0;
}

/* Adds one line of EVENTS on all its boxes or on none: part of a sum would be a wrong number. */
static int add_line(const struct encoder *encoder, const struct cpu_event *line,
                    struct encoding *encoding, struct gap *gap)
{
    struct catalog *catalog = encoder->catalog;
    const struct pmu_class *class = cpu_model_class(&catalog->model, line->label);
    struct pmu_list pmus = {0};
    TRY(pmus_matching(&catalog->pmus, encoder->arena, class->pattern, &pmus));
    /* The generic file's units are x86's, and no loss to another architecture. */
    if (!pmus.count && class->reach && !(class->generic && catalog->machine->identity.implementer))
        *gap = gap_no_unit(catalog, encoder->arena, class->pattern, class->driver);
    if (!pmus.count && line->zero_elsewhere && catalog->cores.count)
        encoding->never_occurs = true;

    size_t before = encoding->pmu_event_count;
    for (size_t i = 0; i < pmus.count; i++) {
        struct pmu *pmu = pmus.items[i];
        /* The counters of a core PMU are as this CPU's own file has them, not as generic's. */
        int result = add_terms(encoder, pmu, class->generic ? NULL : class, line->terms, encoding);
        /* An older kernel may give a unit narrower fields than its codes need. */
        if (result == -ENOENT || (result == -ERANGE && !pmu->core)) {
            encoding->pmu_event_count = before;
            const char *reason =
                arena_printf(encoder->arena, "the kernel's %.*s driver has no such event",
                             (int)pmu_family_length(pmu->name), pmu->name);
            if (reason && (!class->generic || (class->reach && catalog->match.file)))
                *gap = gap_stated(catalog, reason, NULL);
            return 0;
        }
        if (result < 0)
            return error_prefix(result, "%s:%u", line->path, line->line);
    }
    return 0;
}

int encode_defined(const struct encoder *encoder, const struct cpu_event *event,
                   struct encoding *encoding)
{
    TRY(catalog_need(encoder->catalog, CATALOG_PMUS));
    const struct cpu_model *model = &encoder->catalog->model;
    encoding->event.scale = event->scale;
    encoding->event.unit = event->unit;
    struct gap gap = gap_no_event(encoder->catalog);
    bool zero_elsewhere = false;
    for (const struct cpu_event *line = model->events; line < model->events + model->event_count;
         line++) {
        if (!line->terms || !names_alike(line->name, event->name))
            continue;
        TRY(add_line(encoder, line, encoding, &gap));
        zero_elsewhere |= line->zero_elsewhere;
        encoding->event.note = encoding->event.note ? encoding->event.note : line->note;
    }
    encoding->never_occurs &= !encoding->pmu_event_count;
    if (!encoding->pmu_event_count)
        encoding->event.gap = gap;
    encoding_check_top_down(encoder, encoding);
    return zero_elsewhere ? 0 : encoding_mark_other_kinds(encoder, encoding);
}

/* Intel's free_running PMUs see the same traffic as their twins, so a wildcard skips them. */
static void drop_twins(struct pmu_list *pmus)
{
    size_t kept = 0;
    for (size_t i = 0; i < pmus->count; i++)
        if (!strstr(pmus->items[i]->name, "free_running"))
            pmus->items[kept++] = pmus->items[i];
    pmus->count = kept ? kept : pmus->count;
}

int encode_missing_pmu(const struct encoder *encoder, const char *pattern,
                       struct encoding *encoding)
{
    struct catalog *catalog = encoder->catalog;
    for (size_t i = 0; i < catalog->model.class_count; i++) {
        const struct pmu_class *class = &catalog->model.classes[i];
        if (pmu_name_matches(class->pattern, pattern)) {
            encoding->event.gap = gap_no_unit(catalog, encoder->arena, pattern, class->driver);
            return 0;
        }
    }
    struct suggestion suggestion = {.typed = pattern};
    for (size_t i = 0; i < catalog->pmus.count; i++) {
        const char *name = catalog->pmus.items[i].name;
        const char *family = arena_strndup(encoder->arena, name, pmu_family_length(name));
        suggestion_offer(&suggestion, family ? family : name);
    }
    /* The families of one vendor differ in a few letters: uncore_imc, uncore_iio, uncore_irp. */
    if (suggestion.best[0] && suggestion.distance <= 1 && !names_alike(suggestion.best, pattern))
        return name_unknown("PMU", &suggestion, NULL);
    encoding->event.gap = gap_no_unit(catalog, encoder->arena, pattern, NULL);
    return 0;
}

int pmus_named(const struct encoder *encoder, const char *pattern, struct pmu_list *pmus)
{
    struct catalog *catalog = encoder->catalog;
    TRY(catalog_need(catalog, CATALOG_PMUS));
    TRY(pmus_matching(&catalog->pmus, encoder->arena, pattern, pmus));
    if (!pmus->count) {
        const char *long_form = arena_printf(encoder->arena, "uncore_%s", pattern);
        if (!long_form)
            return error_no_memory();
        TRY(pmus_matching(&catalog->pmus, encoder->arena, long_form, pmus));
    }
    if (!pmus->count && names_alike(pattern, "cpu"))
        *pmus = catalog->cores;
    drop_twins(pmus);
    for (size_t i = 1; i < pmus->count; i++)
        if (pmu_is_shared(pmus->items[i]) != pmu_is_shared(pmus->items[0]))
            return error_set(EINVAL, "%s and %s are too unlike to be added; narrow '%.200s'",
                             pmus->items[0]->name, pmus->items[i]->name, pattern);
    return 0;
}

int encode_on_named_pmu(const struct encoder *encoder, const char *pattern, const char *terms,
                        struct encoding *encoding)
{
    struct pmu_list pmus = {0};
    TRY(pmus_named(encoder, pattern, &pmus));
    return pmus.count ? encode_terms(encoder, &pmus, terms, encoding)
                      : encode_missing_pmu(encoder, pattern, encoding);
}

int encode_sysfs_name(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    struct catalog *catalog = encoder->catalog;
    TRY(catalog_need(catalog, CATALOG_PMUS));
    for (size_t i = 0; i < catalog->cores.count; i++)
        if (pmu_read(catalog->cores.items[i], encoder->arena, "events", name))
            TRY(add_terms(encoder, catalog->cores.items[i], NULL, name, encoding));
    if (encoding->pmu_event_count) {
        TRY(encoding_mark_other_kinds(encoder, encoding));
        return 1;
    }

    const char *family = NULL;
    for (size_t i = 0; i < catalog->pmus.count; i++) {
        const struct pmu *pmu = &catalog->pmus.items[i];
        if ((family && pmu_name_matches(family, pmu->name)) ||
            !pmu_read(pmu, encoder->arena, "events", name))
            continue;
        if (family)
            return error_set(EINVAL, "both %s and %s have an event %s; write %s/%s/", family,
                             pmu->name, name, family, name);
        if (!(family = arena_strndup(encoder->arena, pmu->name, pmu_family_length(pmu->name))))
            return error_no_memory();
    }
    if (family)
        TRY(encode_on_named_pmu(encoder, family, name, encoding));
    return family != NULL;
}
