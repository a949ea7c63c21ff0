/* Tools take PAPI's events from their arguments or variables, as in PAPI_EVENTS=cuda:::... */
#pragma once

#include <stdbool.h>

enum { COMPONENT_ROOM = 32 };

/* Gives the first prefix such as `cuda:::` that is of a component which we lack. */
bool find_foreign_component(char *const *words, char prefix[COMPONENT_ROOM]);
