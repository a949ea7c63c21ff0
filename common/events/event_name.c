#include "events/event_name.h"

#include "events/likwid_names.h"
#include "events/pfm.h"
#include "events/table_event.h"

static int encode_own_name(const struct encoder *encoder, const char *name,
                           struct encoding *encoding)
{
    const struct generic_event *generic = generic_event_named(name);
    if (generic) {
        TRY(encode_generic(encoder, generic, encoding));
        return 1;
    }
    TRY(catalog_need(encoder->catalog, CATALOG_PMUS));
    const struct cpu_event *defined = cpu_model_event(&encoder->catalog->model, name);
    uint64_t raw;
    if (defined) {
        TRY(encode_defined(encoder, defined, encoding));
        TRY(encode_table_name(encoder, defined->name, encoding));
    } else if (raw_code_parse(name, &raw)) {
        TRY(encode_on_named_pmu(encoder, "cpu", name, encoding));
    } else {
        int found = encode_table_name(encoder, name, encoding);
        return found ? found : encode_sysfs_name(encoder, name, encoding);
    }
    return 1;
}

static int change_terms(const struct encoder *encoder, const char *terms, struct encoding *encoding)
{
    for (size_t i = 0; i < encoding->pmu_event_count; i++) {
        struct pmu_event *on = &encoding->pmu_events[i];
        int result = on->gap.status ? 0 : terms_encode(on->pmu, encoder->arena, terms, &on->code);
        if (result == -ENOENT)
            encoding_withdraw(encoding,
                              gap_stated(encoder->catalog, "this CPU has no such event", NULL));
        else
            TRY(result);
    }
    return 1;
}

static int encode_likwid_line(const struct encoder *encoder, const struct likwid_name *line,
                              struct encoding *encoding)
{
    if (line->refusal) {
        const char *reason =
            arena_printf(encoder->arena, "no table confirms a code for LIKWID's %s on this CPU: %s",
                         line->name, line->refusal);
        encoding->event.gap = gap_stated(encoder->catalog, reason, "measure -e lists the events.");
        return reason ? 1 : error_no_memory();
    }
    if (line->event) {
        int found = encode_own_name(encoder, line->event, encoding);
        return found > 0 && line->terms ? change_terms(encoder, line->terms, encoding) : found;
    }
    struct table_event entry = {line->name, line->terms, .pmus = line->pmus};
    TRY(encode_table_entries(encoder, (struct table){&entry, .event_count = 1}, encoding));
    encoding->event.note = line->note;
    return 1;
}

static int encode_likwid_name(const struct encoder *encoder, const char *name,
                              struct encoding *encoding)
{
    struct likwid_name *lines;
    size_t count;
    TRY(likwid_names_find(encoder->catalog, encoder->arena, name, &lines, &count));
    int found = 0;
    for (size_t i = 0; !found && i < count; i++)
        found = encode_likwid_line(encoder, &lines[i], encoding);
    return found;
}

int encode_name(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    int found = encode_own_name(encoder, name, encoding);
    found = found ? found : encode_pfm_name(encoder, name, encoding);
    return found ? found : encode_likwid_name(encoder, name, encoding);
}

int encode_name_as_likwid(const struct encoder *encoder, const char *name,
                          struct encoding *encoding)
{
    int found = encode_own_name(encoder, name, encoding);
    found = found ? found : encode_likwid_name(encoder, name, encoding);
    return found ? found : encode_pfm_name(encoder, name, encoding);
}
