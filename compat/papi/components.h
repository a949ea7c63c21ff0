/* PAPI's components. A set may also mix them. */
#pragma once

#include "natives.h"

extern const struct component_name {
    const char *name, *short_name, *description;
} component_names[COMPONENT_COUNT];

/* Ours, or a borrowed one. */
bool component_exists(int component);
const char *component_name(int component);

/* Fails if there is no such component, or the program has switched it off. */
int component_check(int component);
