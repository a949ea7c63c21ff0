/*
 * The rules that turn what was found about CPUs and NUMA nodes into numbered domains. hwloc's
 * tree and the short path through sysfs both go through them. Nothing here needs hwloc.
 */
#pragma once

#include "machine/machine.h"

/* Twice what the kernel can be built for. */
enum { MACHINE_CPU_LIMIT = 16384 };

/* For a package's id that the firmware does not tell, and for an object that a CPU is not in. */
#define NO_OBJECT ((unsigned)-1)

/* A hardware thread and the objects that it lies in. An object's key is its lowest CPU. */
struct found_cpu {
    unsigned os_index, package_id;
    unsigned package_key, die_key, cache_key, core_key; /* the cache is the last level */
};

/*
 * Makes the machine's CPUs from a list in compact order, with their sockets, dies, last-level
 * caches and cores. The machine's sets of offline and reserved CPUs must be complete.
 */
int number_cpus(struct cw_machine *machine, const struct found_cpu *found, size_t count);
/* Puts each CPU that a node is local to into one M domain. */
int assign_nodes(struct cw_machine *machine);
int build_domains(struct cw_machine *machine);
