/* Loads the machine for a tool. */
#pragma once

#include "machine/machine.h"

/*
 * machine_load() for a tool, which ends if that fails. It starts faster, by hiding hwloc's plugins
 * through the environment for a moment; so call it before any thread is started.
 */
struct cw_machine *load_machine(const char *input, unsigned flags);
