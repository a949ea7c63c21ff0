/* The machine in PAPI's two descriptions: PAPI_hw_info_t, and the attributes of its one device. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "layer.h"
#include "sources/sensors.h"
#include "support/text.h"

static PAPI_hw_info_t hardware;
static const struct cw_machine *machine;

static int cpufreq_mhz(enum cpu_clock which)
{
    uint64_t hertz;
    return sensor_cpu_clock(0, which, &hertz) < 0 ? 0 : (int)(hertz / 1000000);
}

static int cpuinfo_mhz(void)
{
    char line[PAPI_HUGE_STR_LEN];
    FILE *file = fopen("/proc/cpuinfo", "re");
    long mhz = 0;
    while (file && !mhz && fgets(line, sizeof line, file))
        if (text_starts_with(line, "cpu MHz") && strchr(line, ':'))
            mhz = strtol(strchr(line, ':') + 1, NULL, 10);
    if (file)
        fclose(file);
    return (int)mhz;
}

/* Times a short loop by the cycle counter, or without one by the constant-rate counter. */
static double loop_mhz(struct cw_counters *cycle_counter)
{
    enum { ROUNDS = 100000 };
    const struct cw_table *table;
    cw_counters_reset(cycle_counter);
    struct instant start = clock_instant();
    for (volatile int round = 0; round < ROUNDS; round++)
        continue;
    struct instant end = clock_instant();
    uint64_t cycles = cw_counters_read(cycle_counter, &table) == 0
                          ? cw_table_value(table, 0, CW_TOTAL)->count
                          : end.ticks - start.ticks;
    return end.ns > start.ns ? 1e3 * (double)cycles / (double)(end.ns - start.ns) : 0;
}

/* Arm's kernels may tell no clock. An interrupted loop seems slower, so the best one counts. */
static int measured_mhz(void)
{
    enum { TRIES = 5 };
    struct cw_counters *set;
    double best = 0;
    cw_counters_open("cycles", CW_COUNT_STRICT, &set);
    cw_counters_start(set);
    for (int i = 0; i < TRIES; i++) {
        double mhz = loop_mhz(set);
        best = mhz > best ? mhz : best;
    }
    cw_counters_close(set);
    return (int)(best + 0.5);
}

int cpu_max_mhz(void)
{
    static _Atomic int known;
    int mhz = known, none = 0;
    if (mhz)
        return mhz;
    mhz = cpufreq_mhz(CPU_CLOCK_HIGHEST);
    mhz = mhz ? mhz : cpuinfo_mhz();
    mhz = mhz ? mhz : measured_mhz();
    return atomic_compare_exchange_strong(&known, &none, mhz) ? mhz : none;
}

static void describe_cpu(const struct cpu_identity *cpu)
{
    SET_TEXT(hardware.vendor_string, *cpu->vendor ? cpu->vendor : cpu->architecture);
    SET_TEXT(hardware.model_string, cpu->brand);
    if (cpu->implementer) {
        enum { ARMV8 = 8 };
        hardware.vendor = papi_release < PAPI_VERSION ? PAPI_VENDOR_ARM : (int)cpu->implementer;
        hardware.cpuid_family = ARMV8;
        hardware.cpuid_model = (int)cpu->part;
        hardware.cpuid_stepping = (int)cpu->variant;
        hardware.revision = (float)cpu->revision;
    } else {
        hardware.vendor = strcmp(cpu->vendor, "GenuineIntel") == 0   ? PAPI_VENDOR_INTEL
                          : strcmp(cpu->vendor, "AuthenticAMD") == 0 ? PAPI_VENDOR_AMD
                                                                     : PAPI_VENDOR_UNKNOWN;
        hardware.cpuid_family = (int)cpu->family;
        hardware.cpuid_model = (int)cpu->model;
        hardware.cpuid_stepping = (int)cpu->stepping;
        hardware.revision = (float)cpu->stepping;
    }
    hardware.model = hardware.cpuid_model;
    if (!*cpu->brand)
        snprintf(hardware.model_string, sizeof hardware.model_string, "model %#x", hardware.model);
    hardware.virtualized = cpu->is_virtual;
#if defined(__x86_64__)
    enum { HYPERVISOR_LEAF = 0x40000000 };
    unsigned last_leaf, words[3];
    if (cpu->is_virtual) {
        __cpuid(HYPERVISOR_LEAF, last_leaf, words[0], words[1], words[2]);
        memcpy(hardware.virtual_vendor_string, words, sizeof words);
    }
#endif
}

static bool serves_first_cpu(const struct cache *cache)
{
    return cache->cpus.count && *cache->cpus.cpus == machine->cpus->os_index;
}

static void describe_caches(PAPI_mh_info_t *hierarchy)
{
    static const int types[] = {[CACHE_UNIFIED] = PAPI_MH_TYPE_UNIFIED,
                                [CACHE_DATA] = PAPI_MH_TYPE_DATA,
                                [CACHE_INSTRUCTION] = PAPI_MH_TYPE_INST};
    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct cache *cache = &machine->caches[i];
        if (!serves_first_cpu(cache) || cache->level - 1 >= PAPI_MAX_MEM_HIERARCHY_LEVELS)
            continue;
        PAPI_mh_cache_info_t *slot = hierarchy->level[cache->level - 1].cache;
        slot += slot->type != PAPI_MH_TYPE_EMPTY;
        int bytes = cache->bytes < INT_MAX ? (int)cache->bytes : INT_MAX;
        *slot = (PAPI_mh_cache_info_t){types[cache->type], bytes, (int)cache->line_bytes,
                                       cache->line_bytes ? bytes / (int)cache->line_bytes : 0,
                                       (int)cache->ways};
        hierarchy->levels = (int)cache->level;
    }
}

static void describe_hardware(void)
{
    struct cw_machine *loaded;
    if (!engine ||
        engine->load_machine(NULL, MACHINE_CACHES | MACHINE_CACHE_DETAIL | MACHINE_WHOLE_CPUSET,
                             &loaded) < 0)
        return;
    machine = loaded;
    hardware.totalcpus = (int)machine->cpu_count;
    hardware.nnodes = (int)machine->node_count;
    hardware.sockets = (int)machine_domain_count(machine, 'S');
    hardware.threads = (int)machine->threads_per_core;
    hardware.cores = (int)machine->core_count / (hardware.sockets ? hardware.sockets : 1);
    hardware.ncpu = hardware.totalcpus / (hardware.nnodes ? hardware.nnodes : 1);
    hardware.ncpu += !hardware.ncpu;
    hardware.clock_mhz = hardware.cpu_max_mhz = cpu_max_mhz();
    hardware.cpu_min_mhz =
        cpufreq_mhz(CPU_CLOCK_LOWEST) ? cpufreq_mhz(CPU_CLOCK_LOWEST) : hardware.cpu_max_mhz;
    hardware.mhz = (float)hardware.cpu_max_mhz;
    describe_cpu(&machine->identity);
    describe_caches(&hardware.mem_hierarchy);
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_hardware);
    return machine ? &hardware : NULL;
}

/* The walk gives the CPUs, then ends, and then starts again. GPUs are not described. */
int PAPI_enum_dev_type(int kinds, void **handle)
{
    static _Thread_local bool has_given_cpus;
    if (!handle || !PAPI_get_hardware_info())
        return fail(PAPI_EINVAL);
    has_given_cpus =
        kinds == PAPI_DEV_TYPE_ENUM__FIRST || (kinds & PAPI_DEV_TYPE_ENUM__CPU && !has_given_cpus);
    *handle = has_given_cpus ? &hardware : NULL;
    return has_given_cpus ? PAPI_OK : fail(PAPI_EINVAL);
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    if (handle != &hardware || !value)
        return fail(PAPI_EINVAL);
    switch (attribute) {
    case PAPI_DEV_TYPE_ATTR__INT_PAPI_ID:
        *(int *)value = PAPI_DEV_TYPE_ID__CPU;
        return PAPI_OK;
    case PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID:
        *(int *)value = hardware.vendor;
        return PAPI_OK;
    case PAPI_DEV_TYPE_ATTR__INT_COUNT:
        *(int *)value = 1;
        return PAPI_OK;
    case PAPI_DEV_TYPE_ATTR__CHAR_NAME:
        *(const char **)value = hardware.vendor_string;
        return PAPI_OK;
    case PAPI_DEV_TYPE_ATTR__CHAR_STATUS:
        *(const char **)value = "Device Initialized";
        return PAPI_OK;
    default:
        return fail(PAPI_ENOSUPP);
    }
}

/* The attributes come in rows of four: L1 for instructions and for data, L2 and L3. */
static int cache_attribute(unsigned index)
{
    const PAPI_mh_level_t *levels = hardware.mem_hierarchy.level;
    const PAPI_mh_cache_info_t *first = levels[0].cache;
    bool data_first = first->type != PAPI_MH_TYPE_INST;
    const PAPI_mh_cache_info_t *caches[] = {first + data_first, first + !data_first,
                                            levels[1].cache, levels[2].cache};
    const PAPI_mh_cache_info_t *cache = caches[index % LENGTH(caches)];
    const int values[] = {cache->size, cache->line_size, cache->num_lines, cache->associativity};
    return values[index / LENGTH(caches)];
}

/* `id` is a NUMA node or a CPU. */
static int numa_attribute(PAPI_dev_attr_e attribute, unsigned id)
{
    int threads = 0;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct machine_cpu *cpu = &machine->cpus[i];
        if (attribute == PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY && cpu->os_index == id)
            return (int)cpu->node;
        threads += cpu->node == id;
    }
    if (attribute == PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY || id >= machine->node_count)
        return fail(PAPI_EINVAL);
    return attribute == PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA
               ? threads
               : (int)(machine->nodes[id].total_bytes >> 20);
}

int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
    if (handle != &hardware || !value || id < 0)
        return fail(PAPI_EINVAL);
    if ((unsigned)attribute > PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA)
        return fail(PAPI_ENOSUPP);
    if (attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME) {
        *(const char **)value = hardware.model_string;
        return PAPI_OK;
    }
    const int from_sockets_on[] = {
        hardware.sockets,      hardware.nnodes,      (int)machine->core_count, hardware.totalcpus,
        hardware.cpuid_family, hardware.cpuid_model, hardware.cpuid_stepping};
    int number = attribute < PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT
                     ? cache_attribute(attribute - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE)
                 : attribute < PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE
                     ? from_sockets_on[attribute - PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT]
                     : numa_attribute(attribute, (unsigned)id);
    *(unsigned *)value = number < 0 ? 0 : (unsigned)number;
    return number < 0 ? number : PAPI_OK;
}
