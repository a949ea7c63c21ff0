/* A result in the layouts of likwid-perfctr and likwid-mpirun. */
#pragma once

#include "tables.h"

struct likwid_report {
    struct output output;
    struct table_style style;
    bool regions;           /* instead of the whole run */
    struct cpu_facts facts; /* unless by rank */
};

/* Writes it, and says on stderr what the tables have no room for. False if something was lost. */
bool report_deliver(const void *report, const struct cw_result *result);
