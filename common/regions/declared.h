/* Work that a program declares, as two more events of a group and the rates that follow. */
#pragma once

#include "results/result.h"

enum work { WORK_FLOPS, WORK_BYTES, WORK_COUNT };

/* The group's rows so far get room for it. Adding a kind of work twice is harmless. */
int declared_add(struct cw_result *result, struct run *run, size_t index, enum work work);
/* The event's index, or NO_INDEX. */
size_t declared_find(const struct group *group, enum work work);
