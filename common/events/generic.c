#include "events/generic.h"

#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>

#include "events/sensor.h"
#include "support/macros.h"

#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define ACCOUNTING(id) ACCOUNTING_TYPE, ACCOUNT_BIT(id)
#define SENSOR(id) SENSOR_TYPE, SENSOR_##id
#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define CACHE_CODE(cache, operation, result)                                                       \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16
/* clang-format off */
#define CACHE(name, cache, one, many, operation, what)                                             \
    {name "-" many, NULL, CACHE_CODE(cache, operation, ACCESS), what ": " many, NULL},             \
    {name "-" one "-misses", NULL, CACHE_CODE(cache, operation, MISS), what ": missed " many, NULL}
/* clang-format on */
#define LOADS(name, cache, what) CACHE(name, cache, "load", "loads", READ, what)
#define STORES(name, cache, what) CACHE(name, cache, "store", "stores", WRITE, what)
#define PREFETCHES(name, cache, what) CACHE(name, cache, "prefetch", "prefetches", PREFETCH, what)
#define ALL_KINDS(name, cache, what)                                                               \
    LOADS(name, cache, what), STORES(name, cache, what), PREFETCHES(name, cache, what)

const struct generic_event generic_events[] = {
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "CPU time", "ns"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "CPU time by each CPU's timer", "ns"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults", NULL},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults that needed no I/O", NULL},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that needed I/O", NULL},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Context switches", NULL},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another CPU", NULL},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "Misaligned accesses fixed up", NULL},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Emulated instructions", NULL},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES), "Switches to another cgroup", NULL},
    {"dummy", NULL, SOFTWARE(DUMMY), "Counts nothing", NULL},
    {"bpf-output", NULL, SOFTWARE(BPF_OUTPUT), "Counts nothing; for BPF programs", NULL},
    {"user_time", NULL, ACCOUNTING(USER_NS), "CPU time in user mode", "ns"},
    {"system_time", NULL, ACCOUNTING(SYSTEM_NS), "CPU time in the kernel", "ns"},
    {"waiting-time", NULL, ACCOUNTING(WAITING_NS), "Time spent waiting for a CPU", "ns"},
    {"peak-memory", NULL, ACCOUNTING(PEAK_BYTES), "Most resident memory of a process", "Bytes"},
    {"bytes-read", NULL, ACCOUNTING(READ_BYTES), "Data from read calls", "Bytes"},
    {"bytes-written", NULL, ACCOUNTING(WRITTEN_BYTES), "Data to write calls", "Bytes"},
    {"voluntary-switches", NULL, ACCOUNTING(VOLUNTARY_SWITCHES), "Switches to sleep", NULL},
    {"forced-switches", NULL, ACCOUNTING(FORCED_SWITCHES), "Switches for other work", NULL},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Core clock cycles", NULL},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at the nominal clock", NULL},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Cycles of the bus clock", NULL},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "Retired instructions", NULL},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Retired branches", NULL},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Mispredicted branches", NULL},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES), "Accesses to some cache level", NULL},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "Misses in that cache level", NULL},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles stalled in the front end", NULL},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles stalled in the back end", NULL},
    ALL_KINDS("L1-dcache", L1D, "L1 data cache"),
    LOADS("L1-icache", L1I, "L1 instruction cache"),
    PREFETCHES("L1-icache", L1I, "L1 instruction cache"),
    ALL_KINDS("LLC", LL, "Last-level cache"),
    ALL_KINDS("dTLB", DTLB, "Data TLB"),
    LOADS("iTLB", ITLB, "Instruction TLB"),
    LOADS("branch", BPU, "Branch predictor"),
    ALL_KINDS("node", NODE, "Local NUMA node"),
    {"busy-time", NULL, SENSOR(BUSY_TIME), "Time in which a CPU ran anything", "ns"},
    {"idle-time", NULL, SENSOR(IDLE_TIME), "Time in which a CPU was idle", "ns"},
    {"iowait-time", NULL, SENSOR(IOWAIT_TIME), "Idle time with a task waiting for I/O", "ns"},
    {"steal-time", NULL, SENSOR(STEAL_TIME), "Time that the hypervisor took from a CPU", "ns"},
    {"cpu-pressure", NULL, SENSOR(CPU_PRESSURE), "Time in which tasks waited for a CPU", "ns"},
    {"memory-pressure", NULL, SENSOR(MEMORY_PRESSURE), "Time in which tasks waited for memory",
     "ns"},
    {"io-pressure", NULL, SENSOR(IO_PRESSURE), "Time in which tasks waited for I/O", "ns"},
    {"powercap-pkg", NULL, SENSOR(POWERCAP_PACKAGE), "Energy of the package", "Joules"},
    {"powercap-cores", NULL, SENSOR(POWERCAP_CORES), "Energy of all cores of the package",
     "Joules"},
    {"powercap-ram", NULL, SENSOR(POWERCAP_DRAM), "Energy of the package's DRAM", "Joules"},
    {"powercap-psys", NULL, SENSOR(POWERCAP_PLATFORM), "Energy of the whole platform", "Joules"},
    {"hwmon-pkg", NULL, SENSOR(HWMON_PACKAGE), "Energy of the package", "Joules"},
    {"hwmon-platform", NULL, SENSOR(HWMON_PLATFORM), "Energy by the ACPI power meter", "Joules"},
    {"cpu-temperature", NULL, SENSOR(CPU_TEMPERATURE), "Mean temperature of the package", "C"},
    {"cpu-frequency", NULL, SENSOR(CPU_FREQUENCY), "Mean clock that cpufreq tells", "Hz"},
    {"net-received", NULL, SENSOR(NETWORK_RECEIVED), "Data in at a network interface", "Bytes"},
    {"net-sent", NULL, SENSOR(NETWORK_SENT), "Data out at a network interface", "Bytes"},
    {"ib-received", NULL, SENSOR(INFINIBAND_RECEIVED), "Data in at an InfiniBand port", "Bytes"},
    {"ib-sent", NULL, SENSOR(INFINIBAND_SENT), "Data out at an InfiniBand port", "Bytes"},
    {"gpu-utilisation", NULL, SENSOR(GPU_UTILISATION), "Share of the time that a GPU worked", "%"},
    {"gpu-memory", NULL, SENSOR(GPU_MEMORY), "Mean memory in use on a GPU", "Bytes"},
    {"gpu-peak-memory", NULL, SENSOR(GPU_PEAK_MEMORY), "Most memory in use on a GPU", "Bytes"},
    {"gpu-energy", NULL, SENSOR(GPU_ENERGY), "Energy of a GPU", "Joules"},
    {"gpu-temperature", NULL, SENSOR(GPU_TEMPERATURE), "Mean temperature of a GPU", "C"},
    {"gpu-frequency", NULL, SENSOR(GPU_FREQUENCY), "Mean clock of a GPU's cores", "Hz"},
    {0},
};

/* perf's words for each part of a cache event, by the part's code. */
static const char *const cache_words[] = {
    [PERF_COUNT_HW_CACHE_L1D] = "L1-dcache,l1-d,l1d,L1-data",
    [PERF_COUNT_HW_CACHE_L1I] = "L1-icache,l1-i,l1i,L1-instruction",
    [PERF_COUNT_HW_CACHE_LL] = "LLC,L2",
    [PERF_COUNT_HW_CACHE_DTLB] = "dTLB,d-tlb,Data-TLB",
    [PERF_COUNT_HW_CACHE_ITLB] = "iTLB,i-tlb,Instruction-TLB",
    [PERF_COUNT_HW_CACHE_BPU] = "branch,branches,bpu,btb,bpc",
    [PERF_COUNT_HW_CACHE_NODE] = "node",
};
static const char *const operation_words[] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = "load,loads,read",
    [PERF_COUNT_HW_CACHE_OP_WRITE] = "store,stores,write",
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = "prefetch,prefetches,speculative-read,speculative-load",
};
static const char *const result_words[] = {
    [PERF_COUNT_HW_CACHE_RESULT_ACCESS] = "refs,reference,ops,access",
    [PERF_COUNT_HW_CACHE_RESULT_MISS] = "misses,miss",
};

/* Moves past one of the words and its hyphen, and gives its code; -1 if none stands there. */
static int take_word(const char **text, const char *const *words, size_t count)
{
    for (size_t code = 0; code < count; code++) {
        for (const char *word = words[code]; *word; word += *word == ',') {
            size_t length = strcspn(word, ",");
            const char *end = strncasecmp(*text, word, length) == 0 ? *text + length : NULL;
            if (end && (!*end || (*end == '-' && end[1]))) {
                *text = end + (*end == '-');
                return (int)code;
            }
            word += length;
        }
    }
    return -1;
}

/* A cache, and then an operation, a result, or both in either order. */
static bool parse_cache_event(const char *name, uint64_t *config)
{
    int cache = take_word(&name, cache_words, LENGTH(cache_words));
    if (cache < 0 || !*name)
        return false;
    int result = take_word(&name, result_words, LENGTH(result_words));
    int operation = take_word(&name, operation_words, LENGTH(operation_words));
    if (result < 0)
        result = take_word(&name, result_words, LENGTH(result_words));
    *config = (uint64_t)cache | (uint64_t)(operation < 0 ? 0 : operation) << 8 |
              (uint64_t)(result < 0 ? 0 : result) << 16;
    return !*name;
}

const struct generic_event *generic_event_named(const char *name)
{
    for (const struct generic_event *event = generic_events; event->name; event++)
        if (strcasecmp(event->name, name) == 0 ||
            (event->other_name && strcasecmp(event->other_name, name) == 0))
            return event;
    uint64_t config;
    if (!strchr(name, '-') || !parse_cache_event(name, &config))
        return NULL;
    for (const struct generic_event *event = generic_events; event->name; event++)
        if (event->type == PERF_TYPE_HW_CACHE && event->config == config)
            return event;
    return NULL;
}

bool generic_event_needs_no_pmu(const struct generic_event *event)
{
    return event->type == PERF_TYPE_SOFTWARE || event->type == ACCOUNTING_TYPE ||
           event->type == SENSOR_TYPE;
}
