/* The affinity domains in LIKWID's structs. */
#include "cpu_string.h"
#include "layer.h"
#include "likwid.h"

static struct arena memory;
static AffinityDomains affinity;

static bool set_tag(AffinityDomain *domain, const char *name)
{
    char *text = arena_strdup(&memory, name);
#if COREWISE_LIKWID_MINOR >= 4
    domain->tag = text;
#else
    struct tagbstring tag = {-1, (int)strlen(name), (unsigned char *)text};
    domain->tag = text ? arena_copy(&memory, &tag, 1, sizeof tag) : NULL;
#endif
    return domain->tag;
}

static int describe_domain(const struct cw_machine *machine, const struct domain *domain,
                           AffinityDomain *made)
{
    struct cpu_list cpus;
    TRY(cpu_string_domain(machine, &memory, domain, false, &cpus));
    /* LIKWID's order need not be compact, but its CPUs are those of one of these lists. */
    bool is_whole = cpus.count == domain->online.count;
    size_t cores = machine_cores_in(machine, is_whole ? &domain->online : &domain->allowed);
    made->numberOfProcessors = (uint32_t)cpus.count;
    made->numberOfCores = (uint32_t)cores;
    made->processorList = arena_copy(&memory, cpus.cpus, cpus.count, sizeof(int));
    return made->processorList && set_tag(made, domain->name) ? 0 : error_no_memory();
}

static int describe(void)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    uint32_t cpus = (uint32_t)machine->cpu_count, cores = (uint32_t)machine->core_count;
    uint32_t sockets = (uint32_t)machine_domain_count(machine, 'S');
    uint32_t caches = (uint32_t)machine_domain_count(machine, 'C');
    AffinityDomains made = {.numberOfSocketDomains = sockets,
                            .numberOfNumaDomains = (uint32_t)machine->node_count,
                            .numberOfProcessorsPerSocket = cpus / sockets,
                            .numberOfCacheDomains = caches,
                            .numberOfCoresPerCache = caches ? cores / caches : 0,
                            .numberOfProcessorsPerCache = caches ? cpus / caches : 0,
                            .numberOfAffinityDomains = (uint32_t)machine->domain_count,
                            .domains = ARENA_NEW(&memory, AffinityDomain, machine->domain_count)};
    if (!made.domains)
        return error_no_memory();
    for (size_t i = 0; i < machine->domain_count; i++)
        TRY(describe_domain(machine, &machine->domains[i], &made.domains[i]));
    affinity = made;
    return 0;
}

int affinity_init(void)
{
    LOCK_LAYER();
    return affinity.domains ? 0 : reported("read the affinity domains", describe());
}

void affinity_finalize(void)
{
    LOCK_LAYER();
    arena_release(&memory);
    affinity = (AffinityDomains){0};
}

AffinityDomains_t get_affinityDomains(void)
{
    affinity_init();
    return &affinity;
}
