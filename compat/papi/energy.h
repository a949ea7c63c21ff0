/*
 * PAPI's two spellings for energy: rapl:::PACKAGE_ENERGY:PACKAGE0 of its rapl component, and
 * libpfm4's rapl::RAPL_ENERGY_PKG.
 */
#pragma once

#include "layer.h"

struct energy_event {
    const char *quantity; /* in joules */
    const char *unit;
    double per_joule;
    struct cpu_list package; /* the CPUs of the one that the first spelling names */
};

/* Leaves the event alone if the name is not one for energy. */
int energy_find(const char *name, struct energy_event *event);
/* The names that this machine may have, in turn. False past the last. */
bool energy_name(size_t index, char name[static PAPI_MAX_STR_LEN]);
