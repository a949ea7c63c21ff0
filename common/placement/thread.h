/* Binds the calling thread to CPUs, for the tools and for <corewise/placement.h>. */
#pragma once

#include "support/idset.h"

/* Confines the calling thread to the CPUs; an empty list changes nothing. */
int thread_confine(struct arena *arena, const struct cpu_list *cpus);
