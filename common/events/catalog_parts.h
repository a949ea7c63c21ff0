/* The inside of a catalog. A part is valid once its catalog_need_...() has succeeded. */
#pragma once

#include "events/cpu_file.h"
#include "events/group.h"
#include "events/pmu.h"

struct catalog {
    struct arena arena;
    const struct cw_machine *machine;
    struct cw_machine *with_caches; /* this machine again, if `machine` lacks its caches */
    unsigned parts;                 /* those that are loaded */

    struct data_files cpu_files;
    struct cpu_match match;
    struct cpu_model model;
    struct pmus pmus;
    struct pmu_list cores;
    bool watchdog; /* the NMI watchdog holds a counter */
    struct data_files groups;
};

int catalog_need_match(struct catalog *catalog);
/* The match too. */
int catalog_need_model(struct catalog *catalog);
/* The cores, the watchdog and the model too. */
int catalog_need_pmus(struct catalog *catalog);
/* Corewise's groups, the user's among them; and those that the user keeps for LIKWID after them. */
int catalog_need_groups(struct catalog *catalog);
int catalog_need_likwid_groups(struct catalog *catalog);
/* The machine with its C domains. */
int catalog_need_caches(struct catalog *catalog, const struct cw_machine **machine);

unsigned catalog_threads_per_core(const struct catalog *catalog);
/* The line of PMUS that describes a PMU, or NULL. */
const struct pmu_class *catalog_class_of(const struct catalog *catalog, const struct pmu *pmu);

/*
 * The usual reasons for a gap, each worded once so that reports can fold them. On a machine without
 * a PMU, all of them give way to that.
 */
struct gap gap_no_pmu(void);
struct gap gap_no_event(const struct catalog *catalog);
struct gap gap_stated(const struct catalog *catalog, const char *reason, const char *remedy);
struct gap gap_no_unit(const struct catalog *catalog, struct arena *arena, const char *pattern,
                       const char *driver);
struct gap gap_not_on_kind(struct arena *arena, const struct pmu *pmu);
