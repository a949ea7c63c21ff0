#include "events/generic.h"

#include <linux/perf_event.h>
#include <strings.h>

#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define ACCOUNTING(id) ACCOUNTING_TYPE, ACCOUNT_BIT(id)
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
    {0},
};

const struct generic_event *generic_event_named(const char *name)
{
    for (const struct generic_event *event = generic_events; event->name; event++)
        if (strcasecmp(event->name, name) == 0 ||
            (event->other_name && strcasecmp(event->other_name, name) == 0))
            return event;
    return NULL;
}

bool generic_event_needs_no_pmu(const struct generic_event *event)
{
    return event->type == PERF_TYPE_SOFTWARE || event->type == ACCOUNTING_TYPE;
}
