/* A machine's PMUs, as sysfs describes them. Each file is read when it is first needed. */
#pragma once

#include "events/cpu_model.h"
#include "machine/machine.h"

struct pmu {
    const char *name;
    uint32_t type;
    bool core;
    struct idset cpus;   /* of a core PMU, if it names them */
    struct idset owners; /* of a shared unit: one CPU for each instance */
    /* Set if the machine describes no PMUs, and this one is what its CPU file expects. */
    const struct pmu_class *assumed;

    struct pmus *all;
    bool loaded;
    bool has_no_cpus; /* a kind of core that is switched off; such a PMU is never listed */
    struct term_format *formats; /* those read so far; without bits if there is no such term */
    size_t format_count;
};

struct pmus {
    struct arena *arena;
    const struct cw_machine *machine;
    struct pmu *items;
    size_t count;
    bool assumed;
};

struct pmu_list {
    struct pmu **items;
    size_t count;
};

/* The folder's names alone. None is no failure. */
int pmus_list(struct arena *arena, const struct cw_machine *machine, struct pmus *pmus);
/* Fills an empty list with one PMU of each class. */
int pmus_assume(struct pmus *pmus, const struct cpu_model *model);

/* The pattern's syntax is that of a CPU file's PMUS. */
bool pmu_name_matches(const char *pattern, const char *name);

/* Each appends to a list, which starts zeroed. */
int pmus_matching(struct pmus *pmus, struct arena *arena, const char *pattern,
                  struct pmu_list *list);
int pmus_cores(struct pmus *pmus, struct arena *arena, struct pmu_list *list);

bool pmu_is_shared(const struct pmu *pmu);

/* A file such as events/NAME; NULL if there is none. */
char *pmu_read(const struct pmu *pmu, struct arena *arena, const char *folder, const char *name);
/* The files of a folder such as "events", without those that qualify another (NAME.scale). */
void pmu_list_names(const struct pmu *pmu, struct arena *arena, const char *folder,
                    const char ***names, size_t *count);
/* A term's bits, such as "config:0-7"; NULL if there is no such term. */
const char *pmu_format(struct pmu *pmu, const char *term);
