/* pin --pid: places and audits a process that is running already. Only in pin-module.so. */
#pragma once

#include <sys/types.h>

#include "launch/audit.h"
#include "machine/machine.h"
#include "placement/placement.h"

/* Each ends pin with a message if it fails. */

/* Makes sure that the id names a living process, and gives it. */
pid_t running_find(unsigned id);
/* Gives the threads their CPUs, by the order in which they were created. */
void running_place(pid_t process, const struct placement *placement);
/* Watches the threads for a moment, without stopping them. */
struct audit *running_audit(pid_t process, const struct cw_machine *machine,
                            const struct placement *placement);
