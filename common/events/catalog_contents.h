/* The inside of a catalog. Each content is valid once catalog_need() has loaded it. */
#pragma once

#include "events/cpu_file.h"
#include "events/group.h"
#include "events/pmu.h"
#include "events/tables.h"

struct catalog {
    struct arena arena;
    const struct cw_machine *machine;
    struct cw_machine *with_caches;  /* this machine again, if `machine` lacks its caches */
    struct cw_machine *with_devices; /* likewise */
    unsigned loaded;                 /* a bit for each content */

    struct data_files cpu_files;
    struct cpu_match match;
    struct cpu_model model;
    struct pmus pmus;
    struct pmu_list cores;
    bool watchdog; /* the NMI watchdog holds a counter */
    struct data_files groups;
    const char *tables_folder; /* the user's choice, or NULL */
    struct tables tables;
    struct pmu_list table_units; /* assumed for a saved machine, besides `pmus` */
};

enum catalog_content {
    CATALOG_MATCH,
    CATALOG_MODEL,         /* with the match */
    CATALOG_PMUS,          /* with the cores, the watchdog and the model */
    CATALOG_TABLES,        /* with the PMUs */
    CATALOG_GROUPS,        /* Corewise's, the user's among them */
    CATALOG_LIKWID_GROUPS, /* those, and then the ones that the user keeps for LIKWID */
};

/* Loads it, unless it is loaded. */
int catalog_need(struct catalog *catalog, enum catalog_content content);
/* The machine with its C domains. */
int catalog_need_caches(struct catalog *catalog, const struct cw_machine **machine);
/* The machine with its GPUs. */
int catalog_need_devices(struct catalog *catalog, const struct cw_machine **machine);

/* The line of PMUS that describes a PMU, or NULL. */
const struct pmu_class *catalog_class_of(const struct catalog *catalog, const struct pmu *pmu);

/*
 * The usual reasons for a gap, each worded once so that a report can name it once. On a machine
 * without a PMU, each of them gives that as the reason instead.
 */
struct gap gap_no_event(const struct catalog *catalog);
struct gap gap_stated(const struct catalog *catalog, const char *reason, const char *remedy);
struct gap gap_no_unit(const struct catalog *catalog, struct arena *arena, const char *pattern,
                       const char *driver);
struct gap gap_not_on_kind(struct arena *arena, const struct pmu *pmu);
