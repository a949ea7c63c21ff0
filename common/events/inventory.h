/* Lists what a catalog offers. To learn whether an entry can be counted, plan it by name. */
#pragma once

#include "events/catalog.h"
#include "events/group_file.h"
#include "support/suggest.h"

struct cpu_description {
    const char *title;
    const char *file;             /* NULL if no CPU file matches */
    const char *checked, *likwid; /* or NULL */
    const char **pmus;            /* names in sysfs */
    size_t pmu_count;
    bool assumed;  /* as plan.assumed */
    bool watchdog; /* plans leave a counter to the NMI watchdog */
};

int inventory_cpu(struct catalog *catalog, struct arena *arena, struct cpu_description *cpu);

/* The names of all groups, each once, in alphabetical order. */
int inventory_groups(struct catalog *catalog, struct arena *arena, const char ***names,
                     size_t *count);

/* What a quantity of a plan or a vendor's metric means, or NULL. */
const char *inventory_about(struct catalog *catalog, const char *name);

enum name_origin {
    NAME_QUANTITY,
    NAME_GENERIC,
    NAME_CPU_FILE,
    NAME_TABLE,
    NAME_SYSFS,
    NAME_LIBPFM,
    NAME_METRIC,
};

struct event_entry {
    enum name_origin origin;
    const char *name;                                   /* as -g takes it */
    const char *pmu, *terms, *aliases, *about, *source; /* each may be NULL */
};

/* The entry's texts last only for the call. */
typedef int event_visitor(void *context, const struct event_entry *entry);

/* Calls back for each quantity, event and vendor's metric, by origin, until a call fails. */
int inventory_names(struct catalog *catalog, struct arena *arena, event_visitor *visit,
                    void *context);
/* Offers each of those names as the correction of a mistyped one. */
void inventory_suggest(struct catalog *catalog, struct arena *arena, struct suggestion *suggestion);
