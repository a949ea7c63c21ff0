/* Native events: all that event sets take, and PAPI's names for energy. */
#pragma once

#include "layer.h"

enum component_index { CORE_COMPONENT, UNCORE_COMPONENT, RAPL_COMPONENT, DEVICE_COMPONENT };
enum { COMPONENT_COUNT = DEVICE_COMPONENT + 1 };

/* It gets its code when its name is first seen, and lasts for good. */
struct native_event {
    const char *symbol; /* as the program knows it */
    const char *typed;  /* as an event set takes it */
    struct name_facts facts;
    struct cpu_list cpus; /* to which its name confines it, or empty */
    double factor;        /* turns joules into its unit; else 0 */
    enum component_index component;
    int next; /* the code that follows it when its component's events are listed, or 0 */
};

/* NULL if no native event has that code. */
const struct native_event *native_of(int code);
int native_code(const char *name, int *code);

struct component_events {
    int first, count; /* the first's code is 0 if there are none */
    const char **pmus;
    size_t pmu_count;
};

/* What a component lists. The first call plans every name that this machine knows. */
const struct component_events *natives_of_component(enum component_index component);

/* A list of that one CPU, which lasts for good. Fails if it is not online. */
int cpu_list_of(unsigned cpu, struct cpu_list *cpus);
