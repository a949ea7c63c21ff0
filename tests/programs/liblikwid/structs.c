#include "scene.h"

#define SHOW_LIST(items, count)                                                                    \
    do {                                                                                           \
        for (uint32_t item = 0; item < (count); item++)                                            \
            printf(" %d", (int)(items)[item]);                                                     \
        putchar('\n');                                                                             \
    } while (0)

static void topology(void)
{
    topology_init();
    CpuInfo_t info = get_cpuInfo();
    printf("cpu = %u %u %u %d %s\n", info->family, info->model, info->stepping, info->isIntel,
           info->architecture);
    CpuTopology_t all = get_cpuTopology();
    printf("counts = %u %u %u %u %u\n", all->numHWThreads, all->activeHWThreads, all->numSockets,
           all->numCoresPerSocket, all->numThreadsPerCore);
    for (const HWThread *cpu = all->threadPool; cpu < all->threadPool + all->numHWThreads; cpu++)
        printf("cpu %u = %u %u %u %u\n", cpu->apicId, cpu->threadId, cpu->coreId, cpu->packageId,
               cpu->inCpuSet);
    for (uint32_t i = 0; i < all->numCacheLevels; i++) {
        const CacheLevel *cache = &all->cacheLevels[i];
        printf("L%u = %d %u %u %u\n", cache->level, cache->type, cache->size, cache->lineSize,
               cache->threads);
    }
}

static void numa(void)
{
    topology_init();
    numa_init();
    NumaTopology_t all = get_numaTopology();
    for (const NumaNode *node = all->nodes; node < all->nodes + all->numberOfNodes; node++) {
        printf("node %u =", node->id);
        SHOW_LIST(node->processors, node->numberOfProcessors);
        printf("distances %u =", node->id);
        SHOW_LIST(node->distances, node->numberOfDistances);
        printf("partly free %u = %d\n", node->id,
               node->freeMemory > 0 && node->freeMemory < node->totalMemory);
    }
}

static void affinity(void)
{
    topology_init();
    numa_init();
    affinity_init();
    AffinityDomains_t all = get_affinityDomains();
    for (uint32_t i = 0; i < all->numberOfAffinityDomains; i++) {
        printf("%s =", bdata(all->domains[i].tag));
        SHOW_LIST(all->domains[i].processorList, all->domains[i].numberOfProcessors);
    }
}

/* In one run, since LIKWID takes seconds to read an emulated machine. */
static void machine(void)
{
    topology();
    numa();
    affinity();
    affinity_finalize();
    numa_finalize();
    topology_finalize();
}

/* As a program built for 5.4 or 5.5 sees them. */
static void later_affinity(void)
{
    const struct {
        uint32_t of_the_machine[6], gpu_domains[2], count;
        struct {
            char *tag;
            uint32_t cpu_count, core_count;
            int *cpus;
        } * domains;
    } *all = (const void *)get_affinityDomains();
    for (uint32_t i = 0; i < all->count; i++) {
        printf("%s =", all->domains[i].tag);
        SHOW_LIST(all->domains[i].cpus, all->domains[i].cpu_count);
    }
}

static void expressions(void)
{
    int cpus[6];
    for (char **expression = scene_words; *expression; expression++) {
        int count = cpustr_to_cpulist(*expression, cpus, 6);
        printf("%s =", *expression);
        SHOW_LIST(cpus, (uint32_t)count);
    }
}

static void configuration(void)
{
    SHOW(init_configuration());
    SHOW(get_configuration()->daemonMode);
    SHOW_TEXT(get_cpuInfo()->features);
    SHOW(destroy_configuration());
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"machine", machine},
        {"affinity", affinity},
        {"later-affinity", later_affinity},
        {"expressions", expressions},
        {"configuration", configuration},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
