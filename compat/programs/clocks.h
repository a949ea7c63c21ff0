/* What sysfs says of clocks beyond sources/sensors.h. Each gives kHz, or 0 if it does not tell. */
#pragma once

#include "machine/machine.h"

uint64_t base_clock(unsigned cpu);

/* A file of each die of the socket, such as "min_freq_khz", where Intel's uncore driver runs. */
int uncore_files(struct arena *arena, const struct cw_machine *machine, unsigned socket,
                 const char *name, const char ***paths, size_t *count);
/* What the first of those holds. */
uint64_t uncore_clock(const struct cw_machine *machine, unsigned socket, const char *name);

/* From 0, for speed, to 15, for saving energy; -1 if the CPU has no such setting. */
int energy_bias(unsigned cpu);
