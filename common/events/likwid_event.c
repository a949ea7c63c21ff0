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
    ",PWR,TMP,VTG,CPMC,DFC,UMC,SCF,MBOX,MDEV,CBOX,SBOX,UBOX,WBOX,BBOX,PBOX,RBOX,IBOX,HBM,UPI,QBOX"
    ",M2M";

/* The PMUs behind those kinds of counter, beside any that a CPU file names with likwid=. */
static const char *const kind_pmus[][2] = {
    {"MBOX", "uncore_imc"},
    {"MDEV", "uncore_imc_free_running"},
    {"HBM", "uncore_hbm|uncore_mchbm"},
    {"CBOX", "uncore_cbox|uncore_cha"},
    {"UPI", "uncore_upi"},
    {"QBOX", "uncore_qpi"},
    {"SBOX", "uncore_sbox|uncore_qpi|uncore_upi"},
    {"UBOX", "uncore_ubox|uncore_clock|uncore_arb"},
    {"WBOX", "uncore_pcu"},
    {"BBOX", "uncore_ha|uncore_m2m"},
    {"M2M", "uncore_m2m|uncore_b2cmi"},
    {"PBOX", "uncore_r2pcie|uncore_m2pcie"},
    {"RBOX", "uncore_r3qpi|uncore_m3upi"},
    {"IBOX", "uncore_irp|uncore_iio"},
    {"PWR", "power|power_core"},
    {"CPMC", "amd_l3"},
    {"DFC", "amd_df"},
    {"UMC", "amd_umc"},
    {"SCF", "nvidia_scf_pmu"},
};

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
    size_t letters = strncasecmp(name, "M2M", 3) == 0 ? 3 : strcspn(name, DIGITS);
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

const char *likwid_fraction(const struct event *event)
{
    static const char *const fractions[][2] = {{"RETIRING", "(retiring_slots / slots)"},
                                               {"BAD_SPECULATION", "(speculation_slots / slots)"},
                                               {"FRONTEND_BOUND", "(frontend_slots / slots)"},
                                               {"BACKEND_BOUND", "(backend_slots / slots)"},
                                               {"HEAVY_OPS", "(heavy_slots / slots)"},
                                               {"BR_MISPREDICT", "(mispredict_slots / slots)"},
                                               {"FETCH_LATENCY", "(fetch_latency_slots / slots)"},
                                               {"MEM_BOUND", "(memory_slots / slots)"}};
    bool is_tma =
        event->alias && likwid_is_counter(event->alias) && strncasecmp(event->alias, "TMA", 3) == 0;
    for (size_t i = 0; is_tma && i < LENGTH(fractions); i++)
        if (names_alike(event->name, fractions[i][0]))
            return fractions[i][1];
    return NULL;
}

static void withdraw(const struct encoder *encoder, struct encoding *encoding, const char *reason,
                     const char *remedy)
{
    encoding_withdraw(encoding, gap_stated(encoder->catalog, reason, remedy));
}

static const char *pmus_of_kind(const char *kind)
{
    for (size_t i = 0; i < LENGTH(kind_pmus); i++)
        if (names_alike(kind, kind_pmus[i][0]))
            return kind_pmus[i][1];
    return NULL;
}

static bool is_of_kind(const struct pmu_event *pmu_event, const char *kind)
{
    if (!pmu_event->pmu || (pmu_event->class && name_listed(pmu_event->class->likwid, kind)))
        return true;
    /* Skylake's desktops have the uncore's clock only as a cache slice's fixed counter. */
    if (names_alike(kind, "UBOX") && pmu_event->counters >> FIRST_FIXED_COUNTER &&
        pmu_name_matches("uncore_cbox", pmu_event->pmu->name))
        return true;
    const char *pattern = pmus_of_kind(kind);
    return pattern ? pmu_name_matches(pattern, pmu_event->pmu->name)
                   : !pmu_event_is_shared(pmu_event);
}

/* LIKWID gives one name to events of several units, such as CAS_COUNT_RD for DDR and HBM. */
static const struct cpu_event *event_of_kind(const struct cpu_model *model, const char *name,
                                             const char *kind)
{
    const struct cpu_event *found = NULL;
    for (const struct cpu_event *line = model->events; line < model->events + model->event_count;
         line++) {
        bool is_named = names_alike(line->name, name);
        if (!line->terms || !(is_named || name_listed(line->aliases, name)) ||
            !name_listed(cpu_model_class(model, line->label)->likwid, kind))
            continue;
        if (is_named)
            return line;
        found = line;
    }
    return found;
}

static int keep_kind(const struct encoder *encoder, const char *kind, struct encoding *encoding)
{
    size_t kept = 0;
    for (size_t i = 0; i < encoding->pmu_event_count; i++)
        if (is_of_kind(&encoding->pmu_events[i], kind))
            encoding->pmu_events[kept++] = encoding->pmu_events[i];
    if (kept || !encoding->pmu_event_count) {
        encoding->pmu_event_count = kept;
        return 0;
    }
    const char *pmu = encoding->pmu_events[0].pmu->name;
    const char *reason =
        arena_printf(encoder->arena, "it is an event of %.*s, which has no %s counters",
                     (int)pmu_family_length(pmu), pmu, kind);
    withdraw(encoder, encoding, reason, "measure -e lists the events of each unit.");
    return reason ? 0 : error_no_memory();
}

static int encode_if_of_kind(const struct encoder *encoder, const char *name, const char *kind,
                             struct encoding *encoding)
{
    const struct cpu_event *own =
        pmus_of_kind(kind) ? event_of_kind(&encoder->catalog->model, name, kind) : NULL;
    if (own)
        TRY(encode_defined(encoder, own, encoding));
    int found = own ? 1 : encode_name_as_likwid(encoder, name, encoding);
    if (found > 0)
        TRY(keep_kind(encoder, kind, encoding));
    return found;
}

/* Intel's name for an event starts with its unit, which LIKWID leaves to the counter. */
static int encode_on_kind(const struct encoder *encoder, const char *name, const char *kind,
                          struct encoding *encoding)
{
    static const char *const prefixes[][2] = {
        {"MBOX", "UNC_M_"},     {"HBM", "UNC_MCHBM_"}, {"CBOX", "UNC_CHA_"}, {"CBOX", "UNC_C_"},
        {"UPI", "UNC_UPI_"},    {"QBOX", "UNC_UPI_"},  {"QBOX", "UNC_Q_"},   {"SBOX", "UNC_UPI_"},
        {"SBOX", "UNC_S_"},     {"BBOX", "UNC_H_"},    {"BBOX", "UNC_M2M_"}, {"M2M", "UNC_M2M_"},
        {"M2M", "UNC_"},        {"WBOX", "UNC_P_"},    {"UBOX", "UNC_U_"},   {"RBOX", "UNC_R3_"},
        {"RBOX", "UNC_M3UPI_"}, {"PBOX", "UNC_R2_"},   {"PBOX", "UNC_M2P_"}, {"IBOX", "UNC_I_"},
        {"IBOX", "UNC_IIO_"}};
    const struct encoding blank = *encoding;
    int found = encode_if_of_kind(encoder, name, kind, encoding);
    for (size_t i = 0; found >= 0 && !encoding->pmu_event_count && i < LENGTH(prefixes); i++) {
        if (!names_alike(kind, prefixes[i][0]))
            continue;
        const char *full = arena_printf(encoder->arena, "%s%s", prefixes[i][1], name);
        struct encoding other = blank;
        int result = full ? encode_if_of_kind(encoder, full, kind, &other) : error_no_memory();
        if (result == -ENOMEM)
            return result;
        if (result > 0 && (other.pmu_event_count || !found)) {
            *encoding = other;
            found = 1;
        }
    }
    return found;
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
    pattern = pattern ? pattern : pmus_of_kind(counter->kind);
    if (pattern)
        return encode_on_named_pmu(encoder, pattern, "config=0", encoding);
    encoding->event.gap = gap_no_event(encoder->catalog);
    return 0;
}

/*
 * LIKWID's number for one of a unit's PMUs. It counts within a socket, whereas AMD's memory
 * controllers are numbered across the node.
 */
static size_t box_number(const struct encoder *encoder, const struct encoding *encoding,
                         size_t index)
{
    enum { ICE_LAKE_SP = 0x6A, ICE_LAKE_D = 0x6C, CHANNELS = 3, CONTROLLERS = 4 };
    const struct pmu *pmu = encoding->pmu_events[index].pmu;
    size_t number = 0;
    for (size_t i = 0; i < index; i++)
        number +=
            pmu->assumed || idset_intersects(&encoding->pmu_events[i].pmu->owners, &pmu->owners);
    /*
     * Ice Lake's controllers have three channels, of which any two are in use, and LIKWID has two
     * boxes. The idle channel reads 0, so the second box takes both the second and the third.
     */
    const struct cpu_identity *cpu = &encoder->catalog->machine->identity;
    if (cpu->family == 6 && (cpu->model == ICE_LAKE_SP || cpu->model == ICE_LAKE_D) &&
        pmu_name_matches("uncore_imc", pmu->name) &&
        encoding->pmu_event_count == (size_t)CHANNELS * CONTROLLERS)
        return number / CHANNELS * 2 + (number % CHANNELS > 0);
    return number;
}

/* LIKWID's groups add up every box that a CPU could have, so one that is absent adds 0. */
static int keep_box(const struct encoder *encoder, unsigned long box, struct encoding *encoding)
{
    struct pmu_event *kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < encoding->pmu_event_count; i++)
        if (box_number(encoder, encoding, i) == box)
            TRY(ARENA_PUSH(encoder->arena, kept, count, encoding->pmu_events[i]));
    if (!count && encoding->pmu_event_count) {
        withdraw(encoder, encoding, "this machine has no such box", NULL);
        encoding->never_occurs = true;
    }
    encoding->pmu_events = kept;
    encoding->pmu_event_count = count;
    return 0;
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
        if (pmu_event->generic || !pmu_event->pmu || !*term || !pmu_format(pmu_event->pmu, term))
            withdraw(encoder, encoding, "the kernel has no term for one of its counter options",
                     "Write the event as pmu/term=value/.");
        else
            TRY(terms_encode(pmu_event->pmu, encoder->arena, setting, &pmu_event->code));
    }
    return 0;
}

/* Where the kernel has no PMU for an energy, a sensor may tell it. */
static int encode_energy(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    static const char *const sensors[][2] = {{"energy-pkg", "powercap-pkg"},
                                             {"energy-pkg", "hwmon-pkg"},
                                             {"energy-cores", "powercap-cores"},
                                             {"energy-ram", "powercap-ram"},
                                             {"energy-psys", "powercap-psys"}};
    const struct encoding blank = *encoding;
    const struct cpu_event *event = cpu_model_event(&encoder->catalog->model, name);
    int found = encode_on_kind(encoder, name, "PWR", encoding);
    for (size_t i = 0; found > 0 && event && encoding->event.gap.status && i < LENGTH(sensors);
         i++) {
        struct encoding sensed = blank;
        if (strcmp(event->name, sensors[i][0]) != 0)
            continue;
        TRY(encode_name(encoder, sensors[i][1], &sensed));
        if (!sensed.event.gap.status)
            *encoding = sensed;
    }
    return found;
}

static int encode_on_counter(const struct encoder *encoder, const char *name,
                             const struct counter_name *counter, struct encoding *encoding)
{
    if (names_alike(counter->kind, "TMP"))
        TRY(encode_name(encoder, "cpu-temperature", encoding));
    else if (names_alike(counter->kind, "VTG"))
        withdraw(encoder, encoding, "the kernel does not tell a core's voltage", NULL);
    else if (names_alike(counter->kind, "TMA"))
        withdraw(encoder, encoding, "the kernel gives top-down slots, not LIKWID's fractions",
                 "Use the TMA group.");
    else if (names_alike(name, "GENERIC_EVENT"))
        TRY(encode_blank(encoder, counter, encoding));
    else if (names_alike(counter->kind, "PWR"))
        return encode_energy(encoder, name, encoding);
    else
        return encode_on_kind(encoder, name, counter->kind, encoding);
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
    if ((parsed.has_box || options) && found >= 0)
        if (!(encoding->event.name = arena_printf(encoder->arena, "%s:%s", name, counter)))
            return error_no_memory();
    if (found <= 0)
        return found;
    /* LIKWID's formulas turn a unit's counts into bytes themselves. */
    if (encoding->event.shared && !name_listed("PWR,TMP", parsed.kind)) {
        encoding->event.scale = 0;
        encoding->event.unit = NULL;
    }
    if (parsed.has_box && encoding->event.shared)
        TRY(keep_box(encoder, parsed.box, encoding));
    for (char *option; (option = strsep(&options, ":"));)
        TRY(apply_option(encoder, option, encoding));
    encoding_check_top_down(encoder, encoding);
    return 1;
}
