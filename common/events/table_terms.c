#include "events/table_terms.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "events/cpu_model.h"
#include "events/ranges.h"
#include "support/text.h"

static const char *field(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text ? text : "";
}

/* 0 if it is absent. Of a list of alternatives, as in "0x2A,0x2B", the first will do. */
static int read_number(const json_t *entry, const char *key, uint64_t *number)
{
    const json_t *member = json_object_get(entry, key);
    *number = (uint64_t)json_integer_value(member);
    if (!member || (json_is_integer(member) && json_integer_value(member) >= 0))
        return 0;
    const char *text = field(entry, key);
    char first[32];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ","), text);
    if (!text_to_u64(text_trim(first), number))
        return error_set(EINVAL, "%s must be a number, not '%.200s'", key, text);
    return 0;
}

/* The kernel calls most units uncore_NAME. */
static const char *pmus_of_unit(struct arena *arena, const char *unit)
{
    static const char *const others[][2] = {
        /* A hybrid model without its small cores has a PMU named cpu. */
        {"cpu_core", "cpu_core|cpu"},
        {"cpu_atom", "cpu_atom"},
        {"cpu_lowpower", "cpu_lowpower"},
        {"CBO", "uncore_cbox"},
        {"HAC_CBO", "uncore_hac_cbox"},
        {"SBO", "uncore_sbox"},
        {"QPI LL", "uncore_qpi"},
        {"UPI LL", "uncore_upi"},
        {"iMPH-U", "uncore_arb"},
        {"MCHBM", "uncore_hbm"},
        {"MDF", "uncore_mdf|uncore_mdf_sbo"},
        {"L3PMC", "amd_l3"},
        {"DFPMC", "amd_df"},
        {"UMCPMC", "amd_umc"},
        {"hisi_sccl,ddrc", "hisi_sccl*_ddrc*"},
        {"hisi_sccl,hha", "hisi_sccl*_hha*"},
        {"hisi_sccl,l3c", "hisi_sccl*_l3c*"},
    };
    for (size_t i = 0; i < LENGTH(others); i++)
        if (strcasecmp(unit, others[i][0]) == 0)
            return others[i][1];
    char *name = arena_printf(arena, "uncore_%s", unit);
    for (char *c = name; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

static int add_term(struct arena *arena, struct table_event *event, const char *term,
                    uint64_t value)
{
    event->terms = arena_printf(arena, "%s%s%s=0x%" PRIx64, event->terms ? event->terms : "",
                                event->terms ? "," : "", term, value);
    return event->terms ? 0 : error_no_memory();
}

/*
 * Intel gives the event of a fixed counter the code 0, with the counter's number plus 1 as its
 * umask. Most kernels know these counters only by the codes that a general counter would take, and
 * would count nothing.
 */
static void recode_fixed(struct table_event *event, uint64_t *code, uint64_t *umask)
{
    static const uint16_t general_codes[] = {
        [1] = 0x00c0, [2] = 0x003c, [5] = 0x0073, [6] = 0x019c, [7] = 0x02c2};
    if (*code || !(event->counters & ~GENERAL_COUNTERS) || *umask >= LENGTH(general_codes) ||
        !general_codes[*umask] || strcasestr(event->name, "PREC_DIST"))
        return;
    *code = general_codes[*umask] & 0xff;
    *umask = general_codes[*umask] >> 8;
    event->counters = 0;
}

static int add_code(struct arena *arena, const json_t *entry, struct table_event *event)
{
    uint64_t code, extension, umask;
    if (json_object_get(entry, "ConfigCode") || json_object_get(entry, "EventidCode")) {
        bool is_whole = json_object_get(entry, "ConfigCode");
        TRY(read_number(entry, is_whole ? "ConfigCode" : "EventidCode", &code));
        return add_term(arena, event, is_whole ? "config" : "eventid", code);
    }
    if (!json_object_get(entry, "EventCode") && !json_object_get(entry, "UMask") &&
        !json_object_get(entry, "Unit") && !json_object_get(entry, "Counter"))
        return error_set(EINVAL, "it has no EventCode");
    TRY(read_number(entry, "EventCode", &code));
    TRY(read_number(entry, "ExtSel", &extension));
    TRY(read_number(entry, "UMask", &umask));
    /* Some tables repeat these two above the umask's 8 bits, where the kernel refuses them. */
    if (json_object_get(entry, "PortMask") && json_object_get(entry, "FCMask") &&
        strcasecmp(field(entry, "Unit"), "IIO") == 0)
        umask &= 0xff;
    recode_fixed(event, &code, &umask);
    TRY(add_term(arena, event, "event", code | extension << 8));
    return umask ? add_term(arena, event, "umask", umask) : 0;
}

static int add_flags(struct arena *arena, const json_t *entry, struct table_event *event)
{
    static const char *const terms[][2] = {
        {"CounterMask", "cmask"},       {"Invert", "inv"},        {"EdgeDetect", "edge"},
        {"AnyThread", "any"},           {"PortMask", "ch_mask"},  {"FCMask", "fc_mask"},
        {"NodeType", "type"},           {"RdWrMask", "rdwrmask"}, {"EnAllCores", "enallcores"},
        {"EnAllSlices", "enallslices"}, {"SliceId", "sliceid"},   {"ThreadMask", "threadmask"},
    };
    for (size_t i = 0; i < LENGTH(terms); i++) {
        uint64_t value;
        TRY(read_number(entry, terms[i][0], &value));
        if (value)
            TRY(add_term(arena, event, terms[i][1], value));
    }
    return 0;
}

static int add_register(struct arena *arena, const json_t *entry, struct table_event *event)
{
    enum { OFFCORE_0 = 0x1a6, OFFCORE_1 = 0x1a7, LOAD_LATENCY = 0x3f6, FRONTEND = 0x3f7 };
    uint64_t address, value;
    TRY(read_number(entry, "MSRIndex", &address));
    TRY(read_number(entry, "MSRValue", &value));
    event->marks |= address == LOAD_LATENCY ? MARK_ONLY_PRECISE : 0;
    /* The kernel takes the value of any such register from config1. */
    const char *term = address == OFFCORE_0 || address == OFFCORE_1 ? "offcore_rsp"
                       : address == LOAD_LATENCY                    ? "ldlat"
                       : address == FRONTEND                        ? "frontend"
                                                                    : "config1";
    return address ? add_term(arena, event, term, value) : 0;
}

int table_mend_filter(struct arena *arena, const char **terms)
{
    const char *term = strstr(*terms, "config1=0x");
    const char *digits = term ? term + strlen("config1=0x") : "";
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    if (length && length <= 8)
        *terms = arena_printf(arena, "%.*s00000000%s", (int)(digits + length - *terms), *terms,
                              digits + length);
    return *terms ? 0 : error_no_memory();
}

static int add_filter(struct arena *arena, const json_t *entry, struct table_event *event)
{
    const char *filter = field(entry, "Filter");
    if (strcasecmp(field(entry, "Unit"), "CHA") == 0)
        TRY(table_mend_filter(arena, &filter));
    if (*filter && !(event->terms = arena_printf(arena, "%s,%s", event->terms, filter)))
        return error_no_memory();
    return 0;
}

/* What it does not understand is no limit, since the kernel has the last word anyway. */
static uint64_t counters_named(const char *text)
{
    uint64_t mask = 0;
    if (strcmp(text, "FIXED") == 0)
        return UINT64_C(1) << FIRST_FIXED_COUNTER;
    bool is_fixed = text_starts_with(text, "Fixed counter ");
    if (!ranges_to_mask(is_fixed ? strrchr(text, ' ') + 1 : text, &mask))
        return 0;
    /* Some releases number the fixed counters from 32, as the CPU's own registers do. */
    return is_fixed ? mask << FIRST_FIXED_COUNTER
                    : (mask & UINT32_MAX) | mask >> 32 << FIRST_FIXED_COUNTER;
}

int table_event_translate(struct arena *arena, const json_t *entry, struct table_event *event)
{
    const char *unit = field(entry, "Unit");
    if (*unit && strcasecmp(unit, "cpu") != 0 && !(event->pmus = pmus_of_unit(arena, unit)))
        return error_no_memory();
    event->counters = counters_named(field(entry, "Counter"));
    event->marks = (strcmp(field(entry, "Experimental"), "1") == 0 ? MARK_EXPERIMENTAL : 0) |
                   (strcmp(field(entry, "PEBS"), "2") == 0 ? MARK_ONLY_PRECISE : 0);
    TRY(add_code(arena, entry, event));
    TRY(add_flags(arena, entry, event));
    TRY(add_filter(arena, entry, event));
    return add_register(arena, entry, event);
}
