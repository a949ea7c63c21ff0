/* A CPU's temperature and clock at this moment, from sysfs. A failure leaves a message. */
#pragma once

#include "machine/machine.h"

/* That of the CPU's core where the driver tells it, and else that of its package. */
int sensor_cpu_temperature(const struct cw_machine *machine, unsigned cpu, double *celsius);

enum cpu_clock {
    CPU_CLOCK_NOW,
    CPU_CLOCK_LOWEST_ALLOWED, /* by the governor's settings */
    CPU_CLOCK_HIGHEST_ALLOWED,
    CPU_CLOCK_LOWEST, /* that the hardware has */
    CPU_CLOCK_HIGHEST,
};

int sensor_cpu_clock(unsigned cpu, enum cpu_clock which, uint64_t *hertz);
