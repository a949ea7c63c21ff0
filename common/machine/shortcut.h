/*
 * A short path to this machine's N, S, D, C and M domains, for pin. hwloc reads some twenty files
 * for each CPU, and every rank of a job would wait for that. This reads one file for each package,
 * die, node and last-level cache, and three for each core of the domains that are asked for.
 *
 * A domain has one meaning: what hwloc's tree gives. So the short path gives up on whatever hwloc
 * might read differently, and the caller then loads the whole model.
 */
#pragma once

#include "machine/machine.h"

/*
 * The machine, or NULL. It has no identity, list of caches, distances or kinds of memory, and
 * without MACHINE_CPUS_ONLY each node with allowed CPUs has memory that we may use. Given an
 * expression, it serves for that one alone, as the cores of other domains are not read.
 */
struct cw_machine *machine_load_short(const char *expression, unsigned flags);
