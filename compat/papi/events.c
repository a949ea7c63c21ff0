/* Names, codes and descriptions of events, and the ways to go through them. */
#include "events.h"

#include <stdio.h>
#include <strings.h>

#include "borrowed.h"
#include "components.h"
#include "presets.h"
#include "selection.h"
#include "support/text.h"

int PAPI_event_name_to_code(const char *name, int *code)
{
    if (!name || !code)
        return fail(PAPI_EINVAL);
    TRY(need_library());
    for (int i = 0; i < PRESET_COUNT; i++) {
        if (strcasecmp(presets[i].name, name) == 0) {
            *code = PAPI_PRESET_MASK | i;
            return PAPI_OK;
        }
    }
    if (text_starts_with(name, "appio:::"))
        return fail_because(PAPI_ENOEVNT, "appio needs the site's PAPI from the program's start; "
                                          "put that library's folder first on LD_LIBRARY_PATH");
    int status = native_code(name, code);
    /* The site may have access to the energy's registers where perf_event is refused. */
    bool is_lacking = status < 0 || (native_of(*code)->component == RAPL_COMPONENT &&
                                     selection_try(&(struct counting_options){0}, *code) < 0);
    return is_lacking && borrowed_event_code(name, code) ? PAPI_OK : status;
}

int PAPI_event_code_to_name(int code, char *name)
{
    const struct preset *preset = preset_of(code);
    const struct native_event *native = native_of(code);
    if (!name)
        return fail(PAPI_EINVAL);
    if (code_is_borrowed(code))
        return borrowed_event_name(code, name);
    if (!preset && !native)
        return fail(PAPI_ENOEVNT);
    int length = snprintf(name, PAPI_MAX_STR_LEN, "%s", preset ? preset->name : native->symbol);
    return length < PAPI_MAX_STR_LEN ? PAPI_OK : fail(PAPI_EBUF);
}

int PAPI_get_event_component(int code)
{
    if (code_is_borrowed(code))
        return borrowed_event_component(code);
    const struct native_event *native = native_of(code);
    return native ? (int)native->component : preset_of(code) ? CORE_COMPONENT : fail(PAPI_ENOEVNT);
}

int PAPI_query_event(int code)
{
    TRY(need_library());
    return selection_try(&(struct counting_options){0}, code);
}

int PAPI_query_named_event(const char *name)
{
    int code = 0;
    TRY(PAPI_event_name_to_code(name, &code));
    return PAPI_query_event(code);
}

static void add_term(PAPI_event_info_t *info, const char *name)
{
    int code = 0;
    for (unsigned i = 0; i < info->count; i++)
        if (strcmp(info->name[i], name) == 0)
            return;
    if (info->count == PAPI_MAX_INFO_TERMS)
        return;
    native_code(name, &code);
    info->code[info->count] = (unsigned)code;
    SET_TEXT(info->name[info->count], name);
    info->count++;
}

/* A preset that can be counted has the events behind its quantities as its terms. */
static int describe_recipe(const struct preset_recipe *recipe, PAPI_event_info_t *info)
{
    const char *names[] = {recipe->first, recipe->second}, *formulas[] = {"", ""};
    bool has_formula = false;
    for (size_t i = 0; i < LENGTH(names) && names[i]; i++) {
        int code;
        TRY(native_code(names[i], &code));
        const struct name_facts *facts = &native_of(code)->facts;
        for (size_t j = 0; j < facts->event_count; j++)
            add_term(info, facts->events[j]);
        if (!facts->event_count)
            add_term(info, names[i]);
        if (facts->note)
            SET_TEXT(info->note, facts->note);
        has_formula |= facts->formula != NULL;
        formulas[i] = facts->formula ? facts->formula : facts->line;
    }
    if (has_formula || recipe->sign)
        SET_TEXT(info->derived, has_formula        ? "DERIVED_INFIX"
                                : recipe->sign > 0 ? "DERIVED_ADD"
                                                   : "DERIVED_SUB");
    if (has_formula && recipe->sign)
        snprintf(info->postfix, sizeof info->postfix, "(%.120s) %c (%.120s)", formulas[0],
                 recipe->sign > 0 ? '+' : '-', formulas[1]);
    else if (has_formula)
        SET_TEXT(info->postfix, formulas[0]);
    return PAPI_OK;
}

static void describe_native(const struct native_event *native, PAPI_event_info_t *info)
{
    const struct name_facts *facts = &native->facts;
    const char *about = facts->about && *facts->about ? facts->about : native->symbol;
    bool by_kernel = facts->needs_no_pmu && !facts->is_shared;
    SET_TEXT(info->symbol, native->symbol);
    SET_TEXT(info->short_descr, about);
    /* Programs know the events that need no counter by this word. */
    snprintf(info->long_descr, sizeof info->long_descr, "%s%s", about,
             by_kernel ? " (needs no counter, like PERF_COUNT_SW_*)" : "");
    SET_TEXT(info->units, facts->unit);
    SET_TEXT(info->note, facts->note);
    info->component_index = (int)native->component;
    info->location = native->component == RAPL_COMPONENT     ? PAPI_LOCATION_PACKAGE
                     : native->component == UNCORE_COMPONENT ? PAPI_LOCATION_UNCORE
                                                             : PAPI_LOCATION_CORE;
    info->data_type =
        native->component == RAPL_COMPONENT ? PAPI_DATATYPE_UINT64 : PAPI_DATATYPE_INT64;
}

int event_describe(int code, PAPI_event_info_t *info)
{
    const struct native_event *native = native_of(code);
    const struct preset *preset = preset_of(code);
    if (!native && !preset)
        return fail(code & PAPI_NATIVE_MASK ? PAPI_ENOEVNT : PAPI_ENOTPRESET);
    info->event_code = (unsigned)code;
    if (native) {
        describe_native(native, info);
        return PAPI_OK;
    }
    SET_TEXT(info->symbol, preset->name);
    SET_TEXT(info->short_descr, preset->about);
    SET_TEXT(info->long_descr, preset->about);
    SET_TEXT(info->derived, "NOT_DERIVED");
    info->event_type = preset->kinds;
    return PAPI_query_event(code) == PAPI_OK ? describe_recipe(preset_recipe(preset), info)
                                             : PAPI_OK;
}

static int step_presets(int *code, int step)
{
    if (step < PAPI_ENUM_EVENTS || step > PAPI_PRESET_ENUM_FP)
        return fail(PAPI_EINVAL);
    for (int next = step == PAPI_ENUM_FIRST ? PAPI_PRESET_MASK : *code + 1; preset_of(next);
         next++) {
        if (step == PAPI_PRESET_ENUM_AVAIL
                ? PAPI_query_event(next) == PAPI_OK
                : step < PAPI_PRESET_ENUM_AVAIL || preset_of(next)->kinds >> step & 1) {
            *code = next;
            return PAPI_OK;
        }
    }
    return fail(PAPI_ENOEVNT);
}

/* Each unit mask is listed as an event of its own, so no other step finds anything. */
static int step_natives(int *code, int step, enum component_index component)
{
    const struct component_events *listed = natives_of_component(component);
    const struct native_event *native = native_of(*code);
    bool goes_on = step == PAPI_ENUM_EVENTS && native && native->component == component;
    int next = step == PAPI_ENUM_FIRST ? listed->first : goes_on ? native->next : 0;
    if (!next)
        return fail(PAPI_ENOEVNT);
    *code = next;
    return PAPI_OK;
}

int event_step(int *code, int step, int component)
{
    TRY(need_library());
    if (!code)
        return fail(PAPI_EINVAL);
    if (IS_USER_DEFINED(*code))
        return fail(PAPI_ENOEVNT);
    if (!IS_PRESET(*code) && !IS_NATIVE(*code))
        return fail(PAPI_ENOTPRESET);
    TRY(component_check(component));
    if (IS_NATIVE(*code))
        return step_natives(code, step, (enum component_index)component);
    return component == CORE_COMPONENT ? step_presets(code, step) : fail(PAPI_ENOEVNT);
}
