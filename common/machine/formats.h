/* Turns the XML of hwloc 1 and 3 into what hwloc 2 reads without loss. */
#pragma once

#include "support/arena.h"

/* A note on the root that lists the online CPUs, where a file tells them. */
#define ONLINE_NOTE "CorewiseOnlineCPUs"

/* Replaces the text if it needs a change. `name` is the file's, for a message. */
int convert_format(struct arena *arena, const char *name, char **xml);
