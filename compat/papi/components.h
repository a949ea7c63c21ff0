/* PAPI's components. Any of ours counts through the one engine, so a set may also mix them. */
#pragma once

#include "natives.h"

extern const struct component_name {
    const char *name, *short_name, *description;
} component_names[COMPONENT_COUNT];

/* Fails if there is no such component, or the program has switched it off. */
int component_check(int component);
