/* LIKWID's energy domains: which of our quantities each is, and what the kernel says of it. */
#pragma once

#include <corewise/results.h>

#include "machine/machine.h"

/* The first five are PowerType's. */
enum energy_domain {
    ENERGY_PKG,
    ENERGY_PP0,
    ENERGY_PP1,
    ENERGY_DRAM,
    ENERGY_PLATFORM,
    ENERGY_CORE,
    ENERGY_DOMAINS
};

struct energy_names {
    const char *likwid, *counted, *powercap;
};

extern const struct energy_names energy_names[ENERGY_DOMAINS];

/* The list of events for the first `count` domains; NULL if memory runs out. */
const char *energy_events(struct arena *arena, enum energy_domain count);

/*
 * A socket's joules in a table of those events; the whole platform's belong to the first socket.
 * Fails with the cause if they were not counted. The machine needs its caches.
 */
int energy_of_socket(const struct cw_machine *machine, const struct cw_table *table,
                     enum energy_domain domain, unsigned socket, double *joules);

/* Finds the folder of each domain's powercap zone, or NULL where it has none. */
void find_zones(struct arena *arena, const struct cw_machine *machine, unsigned socket,
                const char *zones[ENERGY_DOMAINS]);
/* The number in a file of such a zone, which may be NULL; -1 if there is none. */
long long zone_number(const char *zone, const char *name);

/* In watts; 0 where the kernel does not tell. */
struct power_rating {
    double thermal, most;
};

struct power_rating power_rating_of(const char *zone);
