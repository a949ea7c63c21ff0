/* Tools take PAPI's events from their arguments or variables, as in PAPI_EVENTS=appio:::... */
#pragma once

#include <stdbool.h>

enum { EVENT_ROOM = 64 };

/* Gives the first event that needs the site's PAPI from the start, cut short if it is long. */
bool find_foreign_event(char *const *words, char event[EVENT_ROOM]);
