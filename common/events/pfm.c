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
#include "support/text.h"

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
    struct libpfm_event event = {.size = sizeof event};
    if (result == LIBPFM_SUCCESS)
        result = pfm.event_info(argument.idx, LIBPFM_OS_NONE, &event);
    return result == LIBPFM_SUCCESS ? pfm.pmu_info(event.pmu, &answer->pmu) : result;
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

/* Where libpfm4 4.13 disagrees with Intel's tables. */
static const struct correction {
    const char *name;
    uint64_t wrong, right;
} corrections[] = {
    {"icx::TOPDOWN:BACKEND_BOUND_SLOTS:", 0x200, 0x2a4},
    {"icl::TOPDOWN:BACKEND_BOUND_SLOTS:", 0x200, 0x2a4},
    {"spr::TOPDOWN:BACKEND_BOUND_SLOTS:", 0x200, 0x2a4},
    {"spr::TOPDOWN:BAD_SPEC_SLOTS:", 0x400, 0x4a4},
    {"spr::TOPDOWN:BR_MISPREDICT_SLOTS:", 0x800, 0x8a4},
    {"spr::TOPDOWN:MEMORY_BOUND_SLOTS:", 0x1000, 0x10a4},
    {"spr::CPU_CLK_UNHALTED:THREAD:", 0x200, 0x3c},
    {"icx::INST_RETIRED:ANY:", 0x100, 0xc0},
    {"spr::INST_RETIRED:ANY:", 0x1c0, 0xc0},
};

static const char *const miscoded[] = {
    "spr::ARITH:IDIV_ACTIVE:",
    "spr::UOPS_RETIRED:MS:",
    "spr::INT_MISC:UNKNOWN_BRANCH_CYCLES:",
    "spr::MEM_TRANS_RETIRED:STORE_SAMPLE:",
    "icx::MEM_LOAD_MISC_RETIRED:UC:",
    "skx::UOPS_RETIRED:STALL_CYCLES:",
    "skx::UOPS_RETIRED:TOTAL_CYCLES:",
};

/* False if the code cannot be trusted. */
static bool correct(struct answer *answer)
{
    for (const struct correction *fix = corrections; fix < corrections + LENGTH(corrections); fix++)
        if (text_starts_with(answer->full_name, fix->name) &&
            (answer->attr.config & 0xffff) == fix->wrong)
            answer->attr.config ^= fix->wrong ^ fix->right;
    for (size_t i = 0; i < LENGTH(miscoded); i++)
        if (text_starts_with(answer->full_name, miscoded[i]))
            return false;
    return true;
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
    if (!correct(answer))
        return error_set(EINVAL,
                         "libpfm4's code for %s disagrees with the vendor's; give it as "
                         "cpu/event=...,umask=.../",
                         encoding->event.name);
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
    else if (result == LIBPFM_SUCCESS)
        TRY(use_answer(encoder, &answer, strstr(name, "::"), encoding));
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
