/* Looks up the plain name of an event, without PMU, counter or modifiers. */
#pragma once

#include "events/encoding.h"

/*
 * Tries the kernel's generic events, the CPU file, a raw code, the vendor's table, sysfs, libpfm4
 * and LIKWID's names, in that order. Gives 1 and an encoding, or 0 if no event has that name.
 */
int encode_name(const struct encoder *encoder, const char *name, struct encoding *encoding);
/* The same with LIKWID's names before libpfm4's, some of which are alike and mean another event. */
int encode_name_as_likwid(const struct encoder *encoder, const char *name,
                          struct encoding *encoding);
