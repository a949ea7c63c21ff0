/* One event as users write it. docs/events.md has the syntax. */
#pragma once

#include "events/encoding.h"

enum { EVENT_MOST_LENGTH = 1024 };

/*
 * Gives 1 and an encoding, or 0 if no event has that name. Fails on a mistake within a form that
 * it recognises, such as a term that the PMU lacks.
 */
int encode_text(const struct encoder *encoder, const char *text, struct encoding *encoding);
