/* What differs between PAPI's releases. This file is built for each, with its PAPI_VERSION. */
#include <pthread.h>

#include "borrowed.h"
#include "component_state.h"
#include "events.h"
#include "selection.h"

#define IS_FROM(major, minor) (PAPI_VERSION >= PAPI_VERSION_NUMBER(major, minor, 0, 0))

const int papi_release = PAPI_VERSION;

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    if (!info)
        return fail(PAPI_EINVAL);
    memset(info, 0, sizeof *info);
    if (code_is_borrowed(code))
        return borrowed_event_info(code, info);
    TRY(event_describe(code, info));
    info->event_type <<= IS_FROM(7, 2);
    return PAPI_OK;
}

/* 7.2 has put in steps for the presets of other components, and for those of the CPU alone. */
static int step_in_7_0(int step)
{
    enum { FIRST_OF_COMPONENT = 2, OF_CPU = 16, AVAILABLE_OF_CPU = 17, ADDED = 3 };
    if (!IS_FROM(7, 2) || step < FIRST_OF_COMPONENT)
        return step;
    if (step == OF_CPU || step == AVAILABLE_OF_CPU)
        return step == OF_CPU ? PAPI_ENUM_EVENTS : PAPI_PRESET_ENUM_AVAIL;
    return step == FIRST_OF_COMPONENT ? PAPI_NTV_ENUM_GROUPS : step - (step < OF_CPU ? 1 : ADDED);
}

int PAPI_enum_cmp_event(int *code, int step, int component)
{
    /* Beside our rapl, the site's still has events that a program can name and go on from. */
    bool is_borrowed = component_is_borrowed(component) ||
                       (code && step != PAPI_ENUM_FIRST && code_is_borrowed(*code) &&
                        borrowed_event_component(*code) == component);
    if (!code || !is_borrowed)
        return event_step(code, step_in_7_0(step), component);
    TRY(need_library());
    TRY(component_check(component));
    return borrowed_event_step(code, step, component);
}

int PAPI_enum_event(int *code, int step)
{
    int component = code && step != PAPI_ENUM_FIRST ? PAPI_get_event_component(*code) : -1;
    return PAPI_enum_cmp_event(code, step, component < 0 ? CORE_COMPONENT : component);
}

static void describe_component(enum component_index index, PAPI_component_info_t *info)
{
    struct component_state state;
    component_examine(index, &state);
    bool is_core = index == CORE_COMPONENT, counts = index != DEVICE_COMPONENT;
    *info = (PAPI_component_info_t)
    {
        .disabled = state.disabled,
#if IS_FROM(7, 0)
        .initialized = 1,
#endif
        .CmpIdx = (int)index, .num_cntrs = state.disabled ? 0 : component_counters(index),
        .num_mpx_cntrs = counts ? MOST_MEMBERS : 0, .num_preset_events = state.preset_count,
        .num_native_events = state.events.count,
        .default_domain = is_core ? PAPI_DOM_USER : PAPI_DOM_ALL,
        .available_domains = is_core ? PAPI_DOM_USER | PAPI_DOM_KERNEL : PAPI_DOM_ALL,
        .default_granularity = is_core ? PAPI_GRN_THR : PAPI_GRN_SYS,
        .available_granularities = is_core ? PAPI_GRN_THR | PAPI_GRN_SYS : PAPI_GRN_SYS,
        .hardware_intr_sig = OVERFLOW_SIGNAL, .hardware_intr = is_core, .kernel_multiplex = counts,
        .fast_counter_read = is_core && !state.disabled && component_reads_directly(),
        .fast_real_timer = 1, .attach = is_core, .attach_must_ptrace = is_core, .cpu = counts,
        .inherit = is_core,
    };
    SET_TEXT(info->name, component_names[index].name);
    SET_TEXT(info->short_name, component_names[index].short_name);
    SET_TEXT(info->description, component_names[index].description);
    SET_TEXT(info->version, cw_version());
    SET_TEXT(info->disabled_reason, state.reason);
    for (size_t i = 0; i < state.events.pmu_count && i < PAPI_PMU_MAX; i++)
        info->pmu_names[i] = (char *)state.events.pmus[i];
}

static const PAPI_component_info_t *own_info(int component)
{
    static PAPI_component_info_t infos[COMPONENT_COUNT];
    int status = component_check(component);
    PAPI_component_info_t *info = &infos[component];
    pthread_mutex_lock(&table_locks.components);
    /* It may have been switched off since it was described. */
    if (!*info->name || (status < 0 && info->disabled != status))
        describe_component((enum component_index)component, info);
    pthread_mutex_unlock(&table_locks.components);
    return info;
}

bool component_is_borrowed(int component)
{
    if (component != RAPL_COMPONENT)
        return component >= COMPONENT_COUNT;
    return component_check(component) == PAPI_OK && own_info(component)->disabled &&
           borrowed_has_rapl();
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    if (component_check(component) == PAPI_ENOCMP)
        return NULL;
    return component_is_borrowed(component) ? borrowed_component_info(component)
                                            : own_info(component);
}
