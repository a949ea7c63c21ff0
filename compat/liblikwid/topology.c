/* The machine, and its CPUs and caches in LIKWID's structs. */
#include <stdio.h>

#include "cpu_string.h"
#include "data/builtin.h"
#include "events/inventory.h"
#include "labels.h"
#include "layer.h"
#include "likwid.h"
#include "support/file.h"

static struct cw_machine *loaded;
/* What these two point to is in the machine's arena. */
static CpuTopology topology;
static CpuInfo info;

int layer_machine(const struct cw_machine **machine)
{
    if (!loaded)
        TRY(machine_load(NULL, cpu_string_needs() | MACHINE_CACHE_DETAIL, &loaded));
    *machine = loaded;
    return 0;
}

int layer_cpu(int cpu, const struct machine_cpu **place)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    *place = machine_cpu(machine, (unsigned)cpu);
    return *place ? 0
                  : error_set(EINVAL, "CPU %d %s", cpu, machine_why_no_cpu(machine, (unsigned)cpu));
}

int layer_catalog(struct catalog **catalog)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    return catalog_load(machine, catalog);
}

static int describe_threads(struct cw_machine *machine, CpuTopology *made)
{
    HWThread *thread = made->threadPool = ARENA_NEW(&machine->arena, HWThread, machine->cpu_count);
    if (!thread)
        return error_no_memory();
    IDSET_FOR_EACH (id, &machine->online) {
        const struct machine_cpu *cpu = machine_cpu(machine, (unsigned)id);
        *thread++ = (HWThread)
        {
            .threadId = cpu->thread, .coreId = cpu->core, .packageId = cpu->socket,
            .apicId = cpu->os_index,
#if COREWISE_LIKWID_MINOR >= 2
            .dieId = cpu->die,
#endif
            .inCpuSet = cpu->allowed
        };
        made->activeHWThreads += cpu->allowed;
    }
    made->numThreadsPerCore = machine->threads_per_core;
    made->numHWThreads = (uint32_t)machine->cpu_count;
    made->numSockets = (uint32_t)machine_domain_count(machine, 'S');
#if COREWISE_LIKWID_MINOR >= 2
    made->numDies = (uint32_t)machine_domain_count(machine, 'D');
#endif
    made->numCoresPerSocket = (uint32_t)machine->core_count / made->numSockets;
    return 0;
}

/* The first cache for data of each level stands for all. */
static int describe_caches(struct cw_machine *machine, CpuTopology *made)
{
    if (!(made->cacheLevels = ARENA_NEW(&machine->arena, CacheLevel, machine->cache_count)))
        return error_no_memory();
    unsigned level = 0;
    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct cache *cache = &machine->caches[i];
        if (cache->level == level || cache->type == CACHE_INSTRUCTION)
            continue;
        level = cache->level;
        made->cacheLevels[made->numCacheLevels++] =
            (CacheLevel){.level = level,
                         .type = cache->type == CACHE_DATA ? DATACACHE : UNIFIEDCACHE,
                         .associativity = cache->ways,
                         .sets = cache->sets,
                         .lineSize = cache->line_bytes,
                         .size = (uint32_t)cache->bytes,
                         .threads = (uint32_t)cache->cpus.count,
                         .inclusive = cache->inclusion == INCLUSION_YES};
    }
    return 0;
}

/* The kernel's flags of the first CPU, each between blanks. */
static const char *kernel_flags(struct arena *arena)
{
    enum { MOST_BYTES = 1 << 26 };
    char *text, *line;
    if (file_read_text(arena, "/proc/cpuinfo", MOST_BYTES, &text) < 0 ||
        !((line = strstr(text, "\nflags")) || (line = strstr(text, "\nFeatures"))))
        return "";
    return arena_printf(arena, "%.*s ", (int)strcspn(line + 1, "\n"), line + 1);
}

static char *feature_words(struct arena *arena)
{
    static const char *const features[][2] = {
        {" fpu ", "FP"},        {" fp ", "FP"},         {" mmx ", "MMX"},
        {" sse ", "SSE"},       {" sse2 ", "SSE2"},     {" ht ", "HTT"},
        {" rdtscp ", "RDTSCP"}, {" pni ", "SSE3"},      {" ssse3 ", "SSSE"},
        {" fma ", "FMA"},       {" sse4_1 ", "SSE4.1"}, {" sse4_2 ", "SSE4.2"},
        {" aes ", "AES"},       {" avx ", "AVX"},       {" rdrand ", "RDRAND"},
        {" avx2 ", "AVX2"},     {" rdseed ", "RDSEED"}, {" avx512f ", "AVX512"},
        {" asimd ", "ASIMD"},   {" sve ", "SVE"},
    };
    struct arena scratch = {0};
    const char *flags = kernel_flags(&scratch);
    char *words = flags ? arena_strdup(arena, "") : NULL;
    for (size_t i = 0; words && i < LENGTH(features); i++)
        if (strstr(flags, features[i][0]))
            words = arena_printf(arena, "%s%s ", words, features[i][1]);
    arena_release(&scratch);
    return words;
}

static int name_cpu(struct cw_machine *machine, CpuInfo *made)
{
    struct catalog *catalog;
    TRY(catalog_load(machine, &catalog));
    struct cpu_description cpu;
    int status = inventory_cpu(catalog, &machine->arena, &cpu);
    if (status >= 0) {
        made->name = arena_strdup(&machine->arena, cpu_type_name(cpu.likwid, cpu.title));
        made->short_name = arena_strdup(&machine->arena, cpu.likwid ? cpu.likwid : "unknown");
    }
    catalog_free(catalog);
    return status;
}

static int describe_cpu(struct cw_machine *machine, CpuInfo *made)
{
    const struct cpu_identity *identity = &machine->identity;
    *made = (CpuInfo){.family = identity->family,
                      .model = identity->model,
                      .stepping = identity->stepping,
                      .vendor = identity->implementer,
                      .part = identity->part,
                      .clock = timer_getCpuClock(),
                      .turbo = freq_getTurbo(0) > 0,
                      .osname = (char *)identity->brand,
                      .features = feature_words(&machine->arena),
                      .isIntel = strcmp(identity->vendor, "GenuineIntel") == 0};
    snprintf(made->architecture, sizeof made->architecture, "%s", identity->architecture);
    TRY(name_cpu(machine, made));
    return made->features && made->name && made->short_name ? 0 : error_no_memory();
}

static int describe(void)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    CpuTopology new_topology = {0};
    CpuInfo new_info;
    TRY(describe_threads(loaded, &new_topology));
    TRY(describe_caches(loaded, &new_topology));
    TRY(describe_cpu(loaded, &new_info));
    topology = new_topology;
    info = new_info;
    return 0;
}

int topology_init(void)
{
    LOCK_LAYER();
    return topology.threadPool ? 0 : reported("read the topology", describe());
}

void topology_finalize(void)
{
    LOCK_LAYER();
    machine_free(loaded);
    loaded = NULL;
    topology = (CpuTopology){0};
    info = (CpuInfo){0};
}

CpuTopology_t get_cpuTopology(void)
{
    topology_init();
    return &topology;
}

CpuInfo_t get_cpuInfo(void)
{
    static char nothing[] = "";
    LOCK_LAYER();
    if (topology_init() < 0)
        info.osname = info.name = info.short_name = info.features = nothing;
    return &info;
}

/* Each built-in CPU file that matches some CPU starts with a line "SHORT" and that CPU's name. */
void print_supportedCPUs(void)
{
    puts("Supported processors:");
    for (const struct builtin_file *file = builtin_files; file->folder; file++) {
        const char *title = file->text + strlen("SHORT ");
        if (strcmp(file->folder, "cpus") == 0 && strstr(file->text, "\nMATCH\n"))
            printf("\t%.*s\n", (int)strcspn(title, "\n"), title);
    }
    puts("\tAny other, with the events that the kernel names\n");
    fflush(stdout);
}
