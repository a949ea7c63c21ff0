#include "events/pfm.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "events/pfm_abi.h"
#include "events/table_event.h"

enum { NAME_SIZE = 512 };

static struct {
    int (*encode)(const char *name, int modes, int system, struct libpfm_request *request);
    int (*event_info)(int event, int system, struct libpfm_event *info);
    int (*attribute_info)(int event, int attribute, int system, struct libpfm_attribute *info);
    int (*find_event)(const char *name);
    int (*next_event)(int event);
    int (*pmu_info)(int pmu, struct libpfm_pmu *info);
    bool ready;
} pfm;

static void load_library(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return;
    int (*initialize)(void) = dlsym(library, "pfm_initialize");
    pfm.encode = dlsym(library, "pfm_get_os_event_encoding");
    pfm.event_info = dlsym(library, "pfm_get_event_info");
    pfm.attribute_info = dlsym(library, "pfm_get_event_attr_info");
    pfm.find_event = dlsym(library, "pfm_find_event");
    pfm.next_event = dlsym(library, "pfm_get_event_next");
    pfm.pmu_info = dlsym(library, "pfm_get_pmu_info");
    pfm.ready = initialize && pfm.encode && pfm.event_info && pfm.attribute_info &&
                pfm.find_event && pfm.next_event && pfm.pmu_info && initialize() == LIBPFM_SUCCESS;
}

bool pfm_is_installed(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    return pfm.ready;
}

struct answer {
    struct perf_event_attr attr;
    char full_name[NAME_SIZE]; /* pmu::EVENT:UMASK:modifier=value:... */
    struct libpfm_pmu pmu;
    struct libpfm_event event;
    int index; /* of the event */
};

static int ask(const char *name, struct answer *answer)
{
    *answer = (struct answer){.attr.size = sizeof answer->attr, .pmu.size = sizeof answer->pmu};
    char *full_name = NULL;
    struct libpfm_request argument = {&answer->attr, &full_name, .size = sizeof argument};
    int result = pfm.encode(name, LIBPFM_PLM3, LIBPFM_OS_PERF_EVENT, &argument);
    snprintf(answer->full_name, NAME_SIZE, "%s", full_name ? full_name : "");
    free(full_name);
    /* Releases after 4.13 may give up on the kernel's PMUs before they look at the name. */
    if (result == LIBPFM_ERR_NOTSUPP && pfm.find_event(name) < 0)
        return LIBPFM_ERR_NOTFOUND;
    answer->event.size = sizeof answer->event;
    answer->index = argument.idx;
    if (result == LIBPFM_SUCCESS)
        result = pfm.event_info(answer->index, LIBPFM_OS_NONE, &answer->event);
    return result == LIBPFM_SUCCESS ? pfm.pmu_info(answer->event.pmu, &answer->pmu) : result;
}

/* LIKWID writes EVENT_UMASK for EVENT:UMASK, so each underscore is tried as the colon. */
static int ask_in_any_spelling(char *name, struct answer *answer)
{
    int result = ask(name, answer);
    const char *prefix_end = strstr(name, "::");
    char *joint = name + (prefix_end ? prefix_end - name : 0);
    for (; result == LIBPFM_ERR_NOTFOUND && (joint = strchr(joint, '_')); joint++) {
        *joint = ':';
        if (ask(name, answer) == LIBPFM_SUCCESS)
            return LIBPFM_SUCCESS;
        *joint = '_';
    }
    return result;
}

/* Gives 1 and adds the bits that the vendor's table has for an event's unit mask, or else 0. */
static int ask_table(const struct encoder *encoder, const struct answer *answer, const char *mask,
                     struct code *code)
{
    struct encoding encoding = {0};
    const char *name = arena_printf(encoder->arena, "%s.%s", answer->event.name, mask);
    TRY(name ? encode_table_name(encoder, name, &encoding) : error_no_memory());
    if (!encoding.pmu_event_count || encoding.event.shared)
        return 0;
    code->config[0] |= encoding.pmu_events[0].code.config[0];
    code->config[1] |= encoding.pmu_events[0].code.config[1];
    return 1;
}

/* libpfm4's code for the same event with only this unit mask; all 0 if it has none. */
static struct code code_with_mask(const struct answer *answer, const char *mask)
{
    char name[NAME_SIZE];
    struct answer other;
    snprintf(name, sizeof name, "%s::%s:%.200s", answer->pmu.name, answer->event.name, mask);
    if (ask(name, &other) != LIBPFM_SUCCESS)
        return (struct code){0};
    return (struct code){.config = {other.attr.config, other.attr.config1}};
}

/* The table may know the mask only by another of libpfm4's names for it. */
static int ask_table_by_any_name(const struct encoder *encoder, const struct answer *answer,
                                 const char *mask, struct code *code)
{
    struct code typed = code_with_mask(answer, mask);
    int found = ask_table(encoder, answer, mask, code);
    for (int i = 0; !found && typed.config[0] && i < answer->event.nattrs; i++) {
        struct libpfm_attribute other = {.size = sizeof other};
        if (pfm.attribute_info(answer->index, i, LIBPFM_OS_NONE, &other) != LIBPFM_SUCCESS ||
            other.type != LIBPFM_ATTR_UMASK)
            continue;
        struct code its = code_with_mask(answer, other.name);
        if (its.config[0] == typed.config[0] && its.config[1] == typed.config[1])
            found = ask_table(encoder, answer, other.name, code);
    }
    return found;
}

/*
 * libpfm4 has wrong codes for dozens of Intel's events. So the table's code takes its place, with
 * what the user's modifiers changed in libpfm4's. The name is cut up.
 */
static int correct(const struct encoder *encoder, char *name, struct answer *answer)
{
    const uint64_t counter_mask = 0xff000000;
    const struct catalog *catalog = encoder->catalog;
    bool is_this_cpu =
        catalog->machine->live
            ? answer->pmu.is_present
            : catalog->match.pfm && names_alike(catalog->match.pfm, answer->pmu.name);
    if (!is_this_cpu || answer->pmu.type != LIBPFM_PMU_TYPE_CORE ||
        strcmp(catalog->machine->identity.vendor, "GenuineIntel") != 0)
        return 0;
    char *rest = strstr(name, "::") ? strstr(name, "::") + 2 : name;
    strsep(&rest, ":.");
    struct code right = {0}, plain = {0};
    for (const char *word; (word = strsep(&rest, ":."));) {
        if (strchr(word, '=') || strlen(word) == 1)
            continue;
        int found = ask_table_by_any_name(encoder, answer, word, &right);
        if (found <= 0)
            return found;
        plain.config[0] |= code_with_mask(answer, word).config[0];
        plain.config[1] |= code_with_mask(answer, word).config[1];
    }
    if (!right.config[0])
        return 0;
    uint64_t changed = answer->attr.config ^ plain.config[0];
    changed |= changed & counter_mask ? counter_mask : 0;
    answer->attr.config = (right.config[0] & ~changed) | (answer->attr.config & changed);
    if (answer->attr.config1 == plain.config[1])
        answer->attr.config1 = right.config[1];
    return 0;
}

/* libpfm4 falls back on the core's type for a unit that sysfs lacks, so its type is only a hint. */
static int find_pmus(const struct encoder *encoder, const struct answer *answer,
                     struct pmu_list *pmus)
{
    struct catalog *catalog = encoder->catalog;
    bool core = answer->pmu.type == LIBPFM_PMU_TYPE_CORE;
    if (core && catalog->cores.count < 2) {
        *pmus = catalog->cores;
        return 0;
    }
    TRY(pmus_matching(&catalog->pmus, encoder->arena, "*", pmus));
    size_t kept = 0;
    for (size_t i = 0; !kept && i < pmus->count; i++)
        if (pmus->items[i]->type == answer->attr.type && pmus->items[i]->core == core &&
            (core || catalog->machine->live))
            pmus->items[kept++] = pmus->items[i];
    pmus->count = kept;
    return 0;
}

/* libpfm4 answers with the first box of a unit, which would pass for the whole. */
static int widen_to_all_boxes(const struct encoder *encoder, struct pmu_list *pmus)
{
    const char *name = pmus->items[0]->name;
    const char *family = arena_strndup(encoder->arena, name, pmu_family_length(name));
    *pmus = (struct pmu_list){0};
    return family ? pmus_matching(&encoder->catalog->pmus, encoder->arena, family, pmus)
                  : error_no_memory();
}

static int use_answer(const struct encoder *encoder, struct answer *answer, bool names_pmu,
                      struct encoding *encoding)
{
    const struct perf_event_attr *attr = &answer->attr;
    if (!attr->exclude_kernel &&
        (answer->pmu.type == LIBPFM_PMU_TYPE_CORE || strstr(answer->full_name, ":k=1")))
        encoding->modes = MODE_KERNEL | (attr->exclude_user ? 0 : MODE_USER);
    if (answer->pmu.type == LIBPFM_PMU_TYPE_OS_GENERIC) {
        for (const struct generic_event *event = generic_events; event->name; event++)
            if (event->type == attr->type && event->config == attr->config)
                return encode_generic(encoder, event, encoding);
        /* Only the kernel passes a tracepoint. */
        if (attr->type == PERF_TYPE_TRACEPOINT)
            encoding->modes = MODE_USER | MODE_KERNEL;
    }

    struct pmu_list pmus = {0};
    TRY(find_pmus(encoder, answer, &pmus));
    if (pmus.count && pmu_is_shared(pmus.items[0]) && !names_pmu)
        TRY(widen_to_all_boxes(encoder, &pmus));
    if (!pmus.count)
        encoding->event.gap = gap_no_unit(encoder->catalog, encoder->arena, answer->pmu.name, NULL);
    char terms[96];
    snprintf(terms, sizeof terms, "config=0x%llx,config1=0x%llx,config2=0x%llx", attr->config,
             attr->config1, attr->config2);
    TRY(encode_terms(encoder, &pmus, terms, encoding));
    return encoding_mark_other_kinds(encoder, encoding);
}

int encode_pfm_name(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    struct catalog *catalog = encoder->catalog;
    TRY(catalog_need(catalog, CATALOG_PMUS));
    /* Without a prefix, libpfm4 answers for the CPU that we run on. */
    const char *prefix = catalog->machine->live || strstr(name, "::") ? "" : catalog->match.pfm;
    char prefixed[NAME_SIZE];
    if (!prefix || strchr(name, ',') || !pfm_is_installed() ||
        snprintf(prefixed, sizeof prefixed, "%s%s%s", prefix, *prefix ? "::" : "", name) >=
            NAME_SIZE)
        return 0;

    struct answer answer;
    int result = ask_in_any_spelling(prefixed, &answer);
    if (result == LIBPFM_ERR_UMASK)
        return error_set(EINVAL, "%s needs a unit mask; measure -E %s lists them", name, name);
    if (result == LIBPFM_ERR_NOTSUPP)
        encoding->event.gap = gap_stated(catalog, "the kernel offers no PMU for this event", NULL);
    if (result == LIBPFM_SUCCESS) {
        TRY(correct(encoder, prefixed, &answer));
        TRY(use_answer(encoder, &answer, strstr(name, "::"), encoding));
        /* libpfm4's answer does not tell this from its default, which --kernel would widen. */
        if (!encoding->modes && (strcasestr(name, ":u=1") || strcasestr(name, ":k=0")))
            encoding->modes = MODE_USER;
    }
    return result == LIBPFM_SUCCESS || result == LIBPFM_ERR_NOTSUPP;
}

static int visit_event(int index, const char *pmu, pfm_visitor *visit, void *context)
{
    struct libpfm_event event = {.size = sizeof event};
    if (pfm.event_info(index, LIBPFM_OS_NONE, &event) != LIBPFM_SUCCESS)
        return 0;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs; i++) {
        struct libpfm_attribute mask = {.size = sizeof mask};
        if (pfm.attribute_info(index, i, LIBPFM_OS_NONE, &mask) != LIBPFM_SUCCESS ||
            mask.type != LIBPFM_ATTR_UMASK)
            continue;
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s:%s", event.name, mask.name);
        TRY(visit(context, pmu, name, mask.desc));
        has_masks = true;
    }
    return has_masks ? 0 : visit(context, pmu, event.name, event.desc);
}

static bool is_listed(const struct catalog *catalog, const struct libpfm_pmu *pmu)
{
    if (!catalog->machine->live)
        return catalog->match.pfm && strcasecmp(pmu->name, catalog->match.pfm) == 0;
    /* The boxes of a unit have the same events, so the first stands for all. */
    size_t length = strlen(pmu->name);
    while (length && strchr("0123456789", pmu->name[length - 1]))
        length--;
    bool later_box = pmu->type == LIBPFM_PMU_TYPE_UNCORE && strstr(pmu->name, "_unc_") &&
                     strtoul(pmu->name + length, NULL, 10) > 0;
    return pmu->is_present && pmu->type != LIBPFM_PMU_TYPE_OS_GENERIC && !later_box;
}

int pfm_for_each(const struct catalog *catalog, pfm_visitor *visit, void *context)
{
    for (int id = 0; pfm_is_installed() && id < LIBPFM_PMU_LIMIT; id++) {
        struct libpfm_pmu pmu = {.size = sizeof pmu};
        if (pfm.pmu_info(id, &pmu) != LIBPFM_SUCCESS || !is_listed(catalog, &pmu))
            continue;
        for (int index = pmu.first_event; index >= 0; index = pfm.next_event(index))
            TRY(visit_event(index, pmu.name, visit, context));
    }
    return 0;
}
