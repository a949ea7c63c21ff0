/* The numbers that this machine's sysfs has for a CPU. */
#pragma once

#include "machine/machine.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

/* What a file such as "topology/core_id" holds, or `otherwise` if it cannot be read. */
long long cpu_folder_number(unsigned cpu, const char *file, long long otherwise);

/* The kernel's number for a socket, or -1. */
long long socket_package_id(const struct cw_machine *machine, unsigned socket);
