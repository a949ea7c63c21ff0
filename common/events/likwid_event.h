/* LIKWID's way to write an event: a name, and a counter with options, such as PMC0:KERNEL. */
#pragma once

#include "events/encoding.h"

/* Whether the text starts with a counter's name, which ends it or is followed by a colon. */
bool likwid_is_counter(const char *text);

/* As encode_text(). The counter becomes the event's alias, and chooses the unit and its box. */
int encode_likwid(const struct encoder *encoder, const char *name, const char *counter,
                  struct encoding *encoding);

/* What LIKWID counts on an Intel fixed counter without being asked, or NULL. */
const char *likwid_fixed_event(const struct catalog *catalog, const char *counter);
/* For an event on a TMA counter, its formula over quantities; else NULL. */
const char *likwid_fraction(const struct event *event);
