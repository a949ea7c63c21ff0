#include "events/likwid_event.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/event_name.h"
#include "events/names.h"

#define DIGITS "0123456789"
#define CORE_COUNTERS "PMC,FIXC,TMA"

static const char counter_kinds[] = CORE_COUNTERS
    ",PWR,TMP,VTG,CPMC,DFC,UMC,SCF,MBOX,MDEV,CBOX,SBOX,UBOX,WBOX,BBOX,PBOX,RBOX,IBOX,HBM,UPI,QBOX";

struct counter_name {
    char kind[8];
    bool has_box; /* MBOX3C0 and MBOX3FIX are on box 3; PMC3 names no box */
    unsigned long box;
};

static bool parse_counter(const char *text, struct counter_name *counter)
{
    char name[24] = "";
    size_t length = strcspn(text, ":");
    if (length >= sizeof name)
        return false;
    memcpy(name, text, length);
    size_t letters = strcspn(name, DIGITS);
    bool fixed = letters == length && length > 3 && strcasecmp(name + length - 3, "FIX") == 0;
    letters -= fixed ? 3 : 0;
    if (letters == length || letters >= sizeof counter->kind)
        return false;
    snprintf(counter->kind, sizeof counter->kind, "%.*s", (int)letters, name);
    char *rest;
    counter->box = strtoul(name + letters, &rest, 10);
    counter->has_box = *rest && !fixed;
    return name_listed(counter_kinds, counter->kind);
}

bool likwid_is_counter(const char *text)
{
    struct counter_name counter;
    return parse_counter(text, &counter);
}

const char *likwid_fixed_event(const struct catalog *catalog, const char *counter)
{
    if (strcmp(catalog->machine->identity.vendor, "GenuineIntel") != 0)
        return NULL;
    return names_alike(counter, "FIXC0")   ? "instructions"
           : names_alike(counter, "FIXC1") ? "cycles"
           : names_alike(counter, "FIXC2") ? "ref-cycles"
                                           : NULL;
}

static void withdraw(const struct encoder *encoder, struct encoding *encoding, const char *reason,
                     const char *remedy)
{
    encoding->pmu_events = NULL;
    encoding->pmu_event_count = 0;
    encoding->event.gap = gap_stated(encoder->catalog, reason, remedy);
}

/* An event with no code yet, on the PMUs that have the counter. */
static int encode_blank(const struct encoder *encoder, const struct counter_name *counter,
                        struct encoding *encoding)
{
    const struct cpu_model *model = &encoder->catalog->model;
    const char *pattern = name_listed(CORE_COUNTERS, counter->kind) ? "cpu" : NULL;
    for (size_t i = 0; !pattern && i < model->class_count; i++)
        if (name_listed(model->classes[i].likwid, counter->kind))
            pattern = model->classes[i].pattern;
    if (pattern)
        return encode_on_named_pmu(encoder, pattern, "config=0", encoding);
    encoding->event.gap = gap_no_event(encoder->catalog);
    return 0;
}

/* LIKWID's groups add up every box that a CPU could have, so one that is absent adds 0. */
static void keep_box(const struct encoder *encoder, unsigned long box, struct encoding *encoding)
{
    if (box < encoding->pmu_event_count) {
        encoding->pmu_events += box;
        encoding->pmu_event_count = 1;
    } else if (encoding->pmu_event_count) {
        withdraw(encoder, encoding, "this machine has no such box", NULL);
        encoding->never_occurs = true;
    }
}

/* The sysfs term for an option; NULL if there is no such option. */
static const char *term_of_option(const char *option, struct pmu *pmu)
{
    static const char *const terms[][2] = {
        {"EDGEDETECT", "edge"},
        {"INVERT", "inv"},
        {"ANYTHREAD", "any"},
        {"IN_TRANS", "in_tx"},
        {"IN_TRANS_ABORTED", "in_tx_cp"},
        {"CONFIG", "event"},
        {"UMASK", "umask"},
        {"OPCODE", "filter_opc"},
        {"STATE", "filter_state"},
        {"NID", "filter_nid"},
        {"TID", "filter_tid"},
        {"OCCUPANCY", "occ_sel"},
        {"OCC_EDGEDETECT", "occ_edge"},
        {"OCC_INVERT", "occ_invert"},
    };
    if (names_alike(option, "THRESHOLD"))
        return pmu && pmu_format(pmu, "thresh") ? "thresh" : "cmask";
    for (size_t i = 0; i < LENGTH(terms); i++)
        if (names_alike(option, terms[i][0]))
            return terms[i][1];
    bool without_term = name_listed("MATCH0,MATCH1,MATCH2,MATCH3,MASK0,MASK1,MASK2,MASK3,CID,"
                                    "SLICE,OCC_FILTER,PERF_PID,PERF_FLAGS",
                                    option);
    return without_term ? "" : NULL;
}

static int apply_option(const struct encoder *encoder, char *option, struct encoding *encoding)
{
    const char *digits = cut_value(option);
    uint64_t value = 1;
    if (digits && !hex_parse(digits, &value))
        return error_set(EINVAL, "%.200s needs a hexadecimal value, not '%.200s'", option, digits);
    if (names_alike(option, "KERNEL")) {
        encoding->modes = encoding->event.shared ? 0 : MODE_USER | MODE_KERNEL;
        return 0;
    }
    if (!term_of_option(option, NULL))
        return error_set(EINVAL, "there is no counter option '%.200s'; see docs/events.md", option);
    for (size_t i = 0; i < encoding->pmu_event_count; i++) {
        struct pmu_event *pmu_event = &encoding->pmu_events[i];
        const char *term = term_of_option(option, pmu_event->pmu);
        char setting[64];
        snprintf(setting, sizeof setting, "%s=0x%" PRIx64, term, value);
        if (pmu_event->generic || !*term || !pmu_format(pmu_event->pmu, term))
            withdraw(encoder, encoding, "the kernel has no term for one of its counter options",
                     "Write the event as pmu/term=value/.");
        else
            TRY(terms_encode(pmu_event->pmu, encoder->arena, setting, &pmu_event->code));
    }
    return 0;
}

static int encode_on_counter(const struct encoder *encoder, const char *name,
                             const struct counter_name *counter, struct encoding *encoding)
{
    if (name_listed("TMP,VTG", counter->kind))
        withdraw(encoder, encoding, "perf_event has no temperature or voltage", NULL);
    else if (names_alike(counter->kind, "TMA"))
        withdraw(encoder, encoding, "the kernel gives top-down slots, not LIKWID's fractions",
                 "Use the TMA group.");
    else if (names_alike(name, "GENERIC_EVENT"))
        TRY(encode_blank(encoder, counter, encoding));
    else
        return encode_name(encoder, name, encoding);
    return 1;
}

int encode_likwid(const struct encoder *encoder, const char *name, const char *counter,
                  struct encoding *encoding)
{
    struct counter_name parsed;
    char *options = arena_strdup(encoder->arena, counter);
    if (!options)
        return error_no_memory();
    if (!parse_counter(counter, &parsed))
        return error_set(EINVAL, "'%.200s' is not one of LIKWID's counters", counter);
    TRY(catalog_need(encoder->catalog, CATALOG_PMUS));
    *encoding = (struct encoding){.event = {.name = name, .alias = strsep(&options, ":")}};
    int found = encode_on_counter(encoder, name, &parsed, encoding);
    if (found <= 0)
        return found;
    if (parsed.has_box || options)
        if (!(encoding->event.name = arena_printf(encoder->arena, "%s:%s", name, counter)))
            return error_no_memory();
    if (parsed.has_box && encoding->event.shared)
        keep_box(encoder, parsed.box, encoding);
    for (char *option; (option = strsep(&options, ":"));)
        TRY(apply_option(encoder, option, encoding));
    return 1;
}
