/* Events as users write them. docs/events.md has the syntax. */
#pragma once

#include "events/encoding.h"

enum { EVENT_MOST_LENGTH = 1024 };

/* Cuts the next event from a list, in place, or gives NULL. Commas in pmu/.../ do not count. */
char *event_list_next(char **rest);

/*
 * Gives 1 and an encoding, or 0 if no event has that name. Fails on a mistake within a form that
 * it recognises, such as a term that the PMU lacks.
 */
int encode_text(const struct encoder *encoder, const char *text, struct encoding *encoding);
