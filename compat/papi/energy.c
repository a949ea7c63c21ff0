#include "energy.h"

#include <stdio.h>
#include <strings.h>

#define COMPONENT_PREFIX "rapl:::"
#define PMU_PREFIX "rapl::"

static const struct energy_domain {
    const char *in_component, *in_pmu, *quantity;
} domains[] = {
    {"PACKAGE_ENERGY", "RAPL_ENERGY_PKG", "package_joules"},
    {"DRAM_ENERGY", "RAPL_ENERGY_DRAM", "dram_joules"},
    {"PP0_ENERGY", "RAPL_ENERGY_CORES", "all_cores_joules"},
    {"PP1_ENERGY", "RAPL_ENERGY_GPU", "energy-gpu"},
    {"PSYS_ENERGY", "RAPL_ENERGY_PSYS", "platform_joules"},
};

static struct domain_span packages(void)
{
    const struct cw_machine *machine;
    return engine->machine(&machine) < 0 ? (struct domain_span){0} : machine_domains(machine, 'S');
}

/* Each domain has the name of libpfm4, and then one for each package. */
bool energy_name(size_t index, char name[static PAPI_MAX_STR_LEN])
{
    size_t spellings = 1 + packages().count, spelling = index % spellings;
    if (index / spellings >= LENGTH(domains))
        return false;
    const struct energy_domain *domain = &domains[index / spellings];
    if (spelling)
        snprintf(name, PAPI_MAX_STR_LEN, COMPONENT_PREFIX "%s:PACKAGE%zu", domain->in_component,
                 spelling - 1);
    else
        snprintf(name, PAPI_MAX_STR_LEN, PMU_PREFIX "%s", domain->in_pmu);
    return true;
}

int energy_find(const char *name, struct energy_event *event)
{
    struct domain_span all = packages();
    char known[PAPI_MAX_STR_LEN];
    for (size_t i = 0; strcasestr(name, "_ENERGY") && energy_name(i, known); i++) {
        size_t spelling = i % (1 + all.count);
        const char *bare = known + strlen(spelling ? COMPONENT_PREFIX : PMU_PREFIX);
        if (strcasecmp(name, known) != 0 && strcasecmp(name, bare) != 0)
            continue;
        const char *quantity = domains[i / (1 + all.count)].quantity;
        *event = spelling
                     ? (struct energy_event){quantity, "nJ", 1e9, all.first[spelling - 1].online}
                     : (struct energy_event){quantity, "2^-32 Joules", .per_joule = 0x1p32};
        return PAPI_OK;
    }
    if (strncasecmp(name, COMPONENT_PREFIX, strlen(COMPONENT_PREFIX)) != 0)
        return PAPI_OK;
    return fail_because(PAPI_ENOEVNT,
                        "there is no event '%.200s'; rapl has names such as " COMPONENT_PREFIX
                        "PACKAGE_ENERGY:PACKAGE0, for %zu packages",
                        name, all.count);
}
