#pragma once

#include "run/engine.h"

/* Puts the one observer that counts a program's regions before `next`. */
struct observer *marker_observer(struct observer *next);

/* What --auto adds to it. */
struct adapters {
    const char *const *libraries, *const *variables; /* NULL-terminated */
    const char *(*name_site)(struct cw_result *result, const char *site);
    bool are_alone; /* nobody asked for the program's markers, so LIKWID's stay off */
    /* The regions get only CPU time, in a group of their own, and the run keeps its counters. */
    bool are_apart;
};

void marker_observer_adapt(struct observer *observer, const struct adapters *adapters);
