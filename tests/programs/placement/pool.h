#pragma once

#include <sched.h>

enum { POOL_WAYS = 3 };

int pool_read_masks(cpu_set_t masks[POOL_WAYS]);
