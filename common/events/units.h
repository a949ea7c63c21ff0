/*
 * Works out the instances of a shared unit and the part of the machine that each serves. sysfs only
 * lists one CPU for each instance, its owner; whether those stand for sockets, dies or caches is
 * inferred from how they are spread.
 */
#pragma once

#include "events/encoding.h"

struct unit_instance {
    unsigned owner;   /* the CPU to open it on */
    const char *name; /* "S1" */
    const char *noun; /* "socket" */
};

/* The number of the core that a unit such as "core3" is, or else NO_DOMAIN. */
unsigned unit_core(const char *unit);
/* Whether a unit serves the CPU. One that is no core or domain, such as "eth0", serves all. */
bool unit_serves(const char *unit, const struct machine_cpu *cpu);

/* Lists those instances of the event's unit that serve any of the CPUs. */
int units_serving(const struct encoder *encoder, const struct pmu_event *pmu_event,
                  const struct idset *cpus, struct unit_instance **units, size_t *count);
