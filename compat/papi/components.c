#include "components.h"

#include "borrowed.h"

const struct component_name component_names[COMPONENT_COUNT] = {
    {"perf_event", "perf", "Counters of the cores and the kernel, by Corewise"},
    {"perf_event_uncore", "peu", "Counters of the units that cores share, by Corewise"},
    {"rapl", "rapl", "Energy of each package, by Corewise"},
    {"sysdetect", "sysdetect", "Description of the CPUs, by Corewise"},
};

static _Atomic bool is_switched_off[MOST_COMPONENTS];

int PAPI_num_components(void)
{
    return borrowed_components_end();
}

bool component_exists(int component)
{
    return component >= 0 && (component < COMPONENT_COUNT || component < borrowed_components_end());
}

const char *component_name(int component)
{
    return component < COMPONENT_COUNT ? component_names[component].name
                                       : borrowed_component_name(component);
}

int component_check(int component)
{
    if (!component_exists(component))
        return fail(PAPI_ENOCMP);
    return is_switched_off[component] ? fail(PAPI_ECMP_DISABLED) : PAPI_OK;
}

int PAPI_get_component_index(const char *name)
{
    for (int i = 0; name && component_exists(i); i++)
        if (strcmp(component_name(i), name) == 0)
            return i;
    return fail(PAPI_ENOCMP);
}

int PAPI_disable_component(int component)
{
    if (PAPI_is_initialized())
        return fail_because(PAPI_ENOINIT, "switch components off before PAPI_library_init");
    if (!component_exists(component))
        return fail(PAPI_ENOCMP);
    is_switched_off[component] = true;
    if (component >= COMPONENT_COUNT)
        borrowed_component_disable(component);
    return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
    return PAPI_disable_component(PAPI_get_component_index(name));
}
