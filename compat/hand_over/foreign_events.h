/* Tools take PAPI's events from their arguments or variables, as in PAPI_EVENTS=cuda:::... */
#pragma once

#include <stdbool.h>

enum { EVENT_ROOM = 64 };

/* Gives the first event that only a site's PAPI can have, cut short if it is long. */
bool find_foreign_event(char *const *words, char event[EVENT_ROOM]);
