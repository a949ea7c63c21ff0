/*
 * Which CPUs share a package, a cache or a core, as sysfs tells it, and the order that follows.
 * sysfs repeats each such list for every CPU in it, so one file an object is enough.
 */
#pragma once

#include "machine/numbering.h"

enum sharing_level {
    SHARED_PACKAGE,
    SHARED_DIE,
    SHARED_NODE,
    SHARED_CLUSTER,
    SHARED_LAST_CACHE,
    SHARED_L2, /* where it is not the last level */
    SHARED_CORE,
    SHARING_LEVELS
};

struct sharer {
    unsigned cpu, package_id;
    unsigned objects[SHARING_LEVELS]; /* each as its lowest CPU, or NO_OBJECT */
};

/* Each function gives false if sysfs is not as expected, or memory runs out. */
struct sharing {
    struct arena *arena;
    int cpu_folder; /* /sys/devices/system/cpu */
    const struct idset *online;
    struct sharer *sharers; /* by CPU number, offline ones too */
    size_t sharer_count;
    char text[4096]; /* the file last read */
};

bool sharing_begin(struct sharing *sharing);
/* Reads a file of a CPU's folder into `text`. */
bool sharing_read_file(struct sharing *sharing, unsigned cpu, const char *name);
/* Makes an object of the CPUs in a list such as "0-3,8". They must be online and in no other. */
bool sharing_add_object(struct sharing *sharing, enum sharing_level level, const char *list);
/* Finds the objects that these CPUs lie in, from the list of that name in their folders. */
bool sharing_read_level(struct sharing *sharing, enum sharing_level level, const char *name,
                        const struct idset *cpus);
/* Lists the online CPUs in compact order. Fails if the objects do not nest. */
bool sharing_order(const struct sharing *sharing, struct sharer *ordered);
