/* Looks up the plain name of an event, without PMU, counter or modifiers. */
#pragma once

#include "events/encoding.h"

/*
 * Tries the kernel's generic events, the CPU file, a raw code, the vendor's table, sysfs and
 * libpfm4, in that order. Gives 1 and an encoding, or 0 if no event has that name.
 */
int encode_name(const struct encoder *encoder, const char *name, struct encoding *encoding);
