/* The text drawing of likwid-topology -g. */
#pragma once

#include <stdio.h>

#include "machine/machine.h"

/* "32 kB", in powers of 1024. */
const char *cache_size_phrase(const struct cache *cache);

/* likwid-topology -g: a box for each socket, with its cores and caches. */
void draw_sockets(FILE *stream, const struct cw_machine *machine);
