/*
 * LIKWID's library interface for CPUs, served by Corewise, with the structs of release 5.3.
 *
 * Unless its comment says otherwise, a function that returns int gives 0, a count or an index on
 * success and -errno on failure. Indices count from 0. A value that was not counted is NaN. What a
 * returned pointer refers to belongs to the library, and lasts until its part is finalized.
 */
#ifndef COREWISE_LIKWID_H
#define COREWISE_LIKWID_H

/* Programs written for LIKWID rely on its header to bring in these. */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "bstrlib.h"

/* For a program that links liblikwid.so.5.N by that name, this chooses the structs of 5.N. */
#ifndef COREWISE_LIKWID_MINOR
#define COREWISE_LIKWID_MINOR 3
#endif
#define LIKWID_VERSION "5.3.0"
#define LIKWID_COMMIT "Corewise"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The release of LIKWID that the loaded library stands in for. */
int likwid_getMajorVersion(void);
int likwid_getMinorVersion(void);
int likwid_getBugfixVersion(void);
int likwid_getMaxSupportedThreads(void);
int likwid_getMaxSupportedSockets(void);
/* These three give 0. */
int likwid_getNvidiaSupport(void);
int likwid_getRocmSupport(void);
int likwid_getSysFeaturesSupport(void);

/*
 * Markers. They measure under `likwid-perfctr -m` and `measure -m`, or if LIKWID_MODE,
 * LIKWID_EVENTS, LIKWID_THREADS and LIKWID_FILEPATH are set at Init. Otherwise, and outside Init
 * and Close, they do nothing and give -EFAULT. So do Stop and Reset of a region in the wrong state.
 */
void likwid_markerInit(void);
void likwid_markerThreadInit(void);
int likwid_markerRegisterRegion(const char *tag);
int likwid_markerStartRegion(const char *tag);
int likwid_markerStopRegion(const char *tag);
/*
 * The calling thread's totals in the active group. *event_count is the room in `events`, and then
 * the number stored. Each output may be NULL. An unknown region has no events, time or calls.
 */
void likwid_markerGetRegion(const char *tag, int *event_count, double *events, double *seconds,
                            int *calls);
int likwid_markerResetRegion(const char *tag);
void likwid_markerNextGroup(void);
/* Writes the totals so far. */
int likwid_markerWriteFile(const char *path);
/* Writes LIKWID_FILEPATH. It is called at exit if the program has not done so. */
void likwid_markerClose(void);

/* The calling thread's CPU. Both pins move that thread alone, and give 1 on success, else 0. */
int likwid_getProcessorId(void);
int likwid_pinThread(int cpu);
int likwid_pinProcess(int cpu);
void affinity_pinThread(int cpu);
void affinity_pinProcess(int cpu);
void affinity_pinProcesses(int count, const int *cpus);
/* Both give the lowest CPU that the calling thread may run on. */
int affinity_threadGetProcessorId(void);
int affinity_processGetProcessorId(void);

/* Configuration. Access is always through perf_event, so the HPM calls have nothing to set up. */
typedef enum { ACCESSMODE_PERF = -1, ACCESSMODE_DIRECT, ACCESSMODE_DAEMON } AccessMode;

typedef struct {
    char *configFileName, *topologyCfgFileName, *daemonPath; /* all NULL */
    char *groupPath; /* NULL, unless likwid.cfg or the program has set it */
    AccessMode daemonMode;
    int maxNumThreads, maxNumNodes;
} Likwid_Configuration;
typedef Likwid_Configuration *Configuration_t;

int init_configuration(void);
int destroy_configuration(void);
Configuration_t get_configuration(void);
/* A group NAME is then first sought as PATH/CPU/NAME.txt, where CPU is CpuInfo's short_name. */
int config_setGroupPath(const char *path);

void HPMmode(int mode);
int HPMinit(void);
int HPMaddThread(int cpu);
void HPMfinalize(void);

/* Topology. Each get_ function initializes its part if need be, and never gives NULL. */
typedef struct {
    uint32_t family, model, stepping, vendor, part;
    uint64_t clock; /* nominal, in Hz; 0 if unknown */
    int turbo;
    char *osname, *name, *short_name, *features;
    int isIntel;
    char architecture[20];
    /* These describe access to registers, and are 0. */
    int supportUncore, supportClientmem;
    uint64_t featureFlags;
    uint32_t perf_version, perf_num_ctr, perf_width_ctr, perf_num_fixed_ctr;
} CpuInfo;
typedef CpuInfo *CpuInfo_t;

typedef struct {
    uint32_t threadId, coreId, packageId;
    uint32_t apicId; /* the operating system's number */
#if COREWISE_LIKWID_MINOR >= 2
    uint32_t dieId;
#endif
    uint32_t inCpuSet;
} HWThread;

typedef enum { NOCACHE, DATACACHE, INSTRUCTIONCACHE, UNIFIEDCACHE, ITLB, DTLB } CacheType;

typedef struct {
    uint32_t level;
    CacheType type;
    uint32_t associativity, sets, lineSize;
    uint32_t size; /* in bytes */
    uint32_t threads, inclusive;
} CacheLevel;

typedef struct {
    uint32_t numHWThreads, activeHWThreads, numSockets;
#if COREWISE_LIKWID_MINOR >= 2
    uint32_t numDies;
#endif
    uint32_t numCoresPerSocket, numThreadsPerCore, numCacheLevels;
    HWThread *threadPool; /* the online CPUs, by ascending number */
    CacheLevel *cacheLevels;
    void *topologyTree; /* NULL */
} CpuTopology;
typedef CpuTopology *CpuTopology_t;

int topology_init(void);
void topology_finalize(void);
CpuInfo_t get_cpuInfo(void);
CpuTopology_t get_cpuTopology(void);
void print_supportedCPUs(void);

typedef struct {
    uint32_t id;
    uint64_t totalMemory, freeMemory; /* in KiB */
    uint32_t numberOfProcessors;
    uint32_t *processors;
    uint32_t numberOfDistances;
    uint32_t *distances;
} NumaNode;

typedef struct {
    uint32_t numberOfNodes;
    NumaNode *nodes;
} NumaTopology;
typedef NumaTopology *NumaTopology_t;

int numa_init(void);
void numa_finalize(void);
NumaTopology_t get_numaTopology(void);
int likwid_getNumberOfNodes(void);

/* These act on the NUMA domains of some CPUs, or on the domain of that index. */
void numa_setInterleaved(const int *cpus, int count);
void numa_setMembind(const int *cpus, int count);
void numa_membind(void *start, size_t bytes, int domain);
/* A sweep pushes cached files out of memory. It forks, and waits for its child. */
void memsweep_threadGroup(const int *cpus, int count);
void memsweep_domain(int domain);

typedef struct {
#if COREWISE_LIKWID_MINOR >= 4
    char *tag;
#else
    bstring tag;
#endif
    uint32_t numberOfProcessors, numberOfCores;
    int *processorList;
} AffinityDomain;

typedef struct {
    uint32_t numberOfSocketDomains, numberOfNumaDomains, numberOfProcessorsPerSocket;
    uint32_t numberOfCacheDomains, numberOfCoresPerCache, numberOfProcessorsPerCache;
#if COREWISE_LIKWID_MINOR >= 4
    uint32_t numberOfCudaDomains, numberOfRocmDomains;
#endif
    uint32_t numberOfAffinityDomains;
    AffinityDomain *domains;
} AffinityDomains;
typedef AffinityDomains *AffinityDomains_t;

int affinity_init(void);
void affinity_finalize(void);
AffinityDomains_t get_affinityDomains(void);

/*
 * Stores the first `capacity` CPUs of an expression such as "S1:0-3", and gives their number: 0 for
 * a bad one. The allowed CPUs are those at topology_init().
 */
int cpustr_to_cpulist(const char *expression, int *cpus, int capacity);
/* The same for a list of NUMA domains or sockets, such as "0,2-3", in ascending order. */
int nodestr_to_nodelist(const char *text, int *numbers, int capacity);
int sockstr_to_socklist(const char *text, int *numbers, int capacity);

/* Timers, on the CPU's constant-rate counter. */
typedef union {
    uint64_t int64;
    struct {
        uint32_t lo, hi;
    } int32;
} TscCounter;

typedef struct {
    TscCounter start, stop;
} TimerData;

void timer_init(void);
void timer_finalize(void);
void timer_reset(TimerData *timer);
void timer_start(TimerData *timer);
void timer_stop(TimerData *timer);
/* From start to stop, in seconds and in ticks. Neither prints. */
double timer_print(const TimerData *timer);
uint64_t timer_printCycles(const TimerData *timer);
/* In Hz: the ticks' rate; the nominal clock and a CPU's present one, which are 0 if unknown. */
uint64_t timer_getCycleClock(void);
uint64_t timer_getCpuClock(void);
uint64_t timer_getCpuClockCurrent(int cpu);
uint64_t timer_getBaseline(void);
/* Gives 0, or EINTR if a signal cut it short. */
int timer_sleep(unsigned long microseconds);

/* The energy of a CPU's socket. It needs the permission for shared units. */
#define NUM_POWER_DOMAINS 5
typedef enum { PKG, PP0, PP1, DRAM, PLATFORM } PowerType;
extern const char *power_names[NUM_POWER_DOMAINS];

#define POWER_DOMAIN_SUPPORT_STATUS (1ULL << 0) /* its energy is counted */
#define POWER_DOMAIN_SUPPORT_LIMIT (1ULL << 1)
#define POWER_DOMAIN_SUPPORT_POLICY (1ULL << 2) /* never set, as the next */
#define POWER_DOMAIN_SUPPORT_PERF (1ULL << 3)
#define POWER_DOMAIN_SUPPORT_INFO (1ULL << 4) /* it has a tdp */

/* In these structs, what the kernel does not tell is 0. */
typedef struct {
    PowerType type;
    uint32_t supportFlags;
    double energyUnit;              /* the joules of one step in PowerData */
    double tdp, minPower, maxPower; /* in microwatts */
    double maxTimeWindow;
} PowerDomain;

typedef struct {
    int numSteps;
    double *steps;
} TurboBoost;

typedef struct {
    double baseFrequency, minFrequency; /* in MHz */
    TurboBoost turbo;
    int hasRAPL;
    double powerUnit, timeUnit;          /* in microwatts and microseconds */
    double uncoreMinFreq, uncoreMaxFreq; /* in MHz */
    uint8_t perfBias;                    /* 0 to 15; 255 if unknown */
#if COREWISE_LIKWID_MINOR >= 4
    int statusRegWidth;
#endif
    int numDomains;
    PowerDomain domains[NUM_POWER_DOMAINS];
} PowerInfo;
typedef PowerInfo *PowerInfo_t;

typedef struct {
    int domain;
#if COREWISE_LIKWID_MINOR >= 5
    uint64_t before, after;
#else
    uint32_t before, after;
#endif
} PowerData;
typedef PowerData *PowerData_t;

/* Gives 1 if some domain is counted, else 0. */
int power_init(int cpu);
void power_finalize(void);
PowerInfo_t get_powerInfo(void);
int power_start(PowerData_t data, int cpu, PowerType domain);
int power_stop(PowerData_t data, int cpu, PowerType domain);
/* The joules from start to stop. It does not print. */
double power_printEnergy(const PowerData *data);
double power_getEnergyUnit(int domain);
/* The long-term limit, and whether it is on. Setting it always fails. */
int power_limitGet(int cpu, PowerType domain, double *microwatts, double *microseconds);
int power_limitState(int cpu, PowerType domain);
int power_limitSet(int cpu, PowerType domain, double microwatts, double microseconds, int clamps);

/* The temperature of a CPU's core, or else of its package. -EIO if no driver tells it. */
void thermal_init(int cpu);
int thermal_read(int cpu, uint32_t *celsius);
int thermal_tread(int descriptor, int cpu, uint32_t *celsius);

/*
 * Clocks, through sysfs; setting one needs the right to write there. A CPU's are in kHz. Where no
 * driver tells them, the present one is 0 and the others are UINT64_MAX. Conf is the hardware's.
 */
int freq_init(void);
void freq_finalize(void);
uint64_t freq_getCpuClockCurrent(int cpu);
uint64_t freq_getCpuClockBase(int cpu);
uint64_t freq_getCpuClockMin(int cpu);
uint64_t freq_getCpuClockMax(int cpu);
uint64_t freq_getConfCpuClockMin(int cpu);
uint64_t freq_getConfCpuClockMax(int cpu);
/* These give the clock, or else -EINVAL. */
uint64_t freq_setCpuClockMin(int cpu, uint64_t kilohertz);
uint64_t freq_setCpuClockMax(int cpu, uint64_t kilohertz);
/* Texts for free(), or NULL. */
char *freq_getGovernor(int cpu);
char *freq_getAvailGovs(int cpu);
char *freq_getAvailFreq(int cpu);
/* These fail with -1. Most drivers have one switch for the turbo of all CPUs. */
int freq_setGovernor(int cpu, const char *name);
int freq_getTurbo(int cpu);
int freq_setTurbo(int cpu, int is_on);
/* The uncore's clocks are in MHz, and 0 if unknown. */
uint64_t freq_getUncoreFreqCur(int socket);
uint64_t freq_getUncoreFreqMin(int socket);
uint64_t freq_getUncoreFreqMax(int socket);
int freq_setUncoreFreqMin(int socket, uint64_t megahertz);
int freq_setUncoreFreqMax(int socket, uint64_t megahertz);

/* These need access to registers, and so fail with -EPERM. */
int power_read(int cpu, uint64_t address, uint32_t *value);
int power_tread(int descriptor, int cpu, uint64_t address, uint32_t *value);

/* clang-format off */
#define COREWISE_LIKWID_FEATURES(X)                                                                \
    X(HW_PREFETCHER) X(CL_PREFETCHER) X(DCU_PREFETCHER) X(IP_PREFETCHER) X(FAST_STRINGS)           \
    X(THERMAL_CONTROL) X(PERF_MON) X(FERR_MULTIPLEX) X(BRANCH_TRACE_STORAGE) X(XTPR_MESSAGE)       \
    X(PEBS) X(SPEEDSTEP) X(MONITOR) X(SPEEDSTEP_LOCK) X(CPUID_MAX_VAL) X(XD_BIT) X(DYN_ACCEL)      \
    X(TURBO_MODE) X(TM2)
/* clang-format on */
#define COREWISE_LIKWID_FEATURE(name) FEAT_##name,
typedef enum { COREWISE_LIKWID_FEATURES(COREWISE_LIKWID_FEATURE) CPUFEATURES_MAX } CpuFeature;

void cpuFeatures_init(void);
char *cpuFeatures_name(CpuFeature feature);
void cpuFeatures_print(int cpu);
int cpuFeatures_get(int cpu, CpuFeature feature);
int cpuFeatures_enable(int cpu, CpuFeature feature, int is_verbose);
int cpuFeatures_disable(int cpu, CpuFeature feature, int is_verbose);

/*
 * Counting on a list of CPUs: init, addEventSet, setupCounters, start, stop. A `thread` is an index
 * into that list. The markers' groups are event sets too, from their Init until perfmon_finalize()
 * after their Close. A shared unit's count stands under the first of its CPUs, and 0 under the
 * rest.
 */
#define DEBUGLEV_ONLY_ERROR 0
#define DEBUGLEV_INFO 1
#define DEBUGLEV_DETAIL 2
#define DEBUGLEV_DEVELOP 3
/* All levels print the same: errors, and what cannot be counted. */
void perfmon_setVerbosity(int level);

/* Changes nothing if it is initialized already. */
int perfmon_init(int cpu_count, const int *cpus);
void perfmon_finalize(void);
int perfmon_init_maps(void);
void perfmon_check_counter_map(int cpu);
/* A group's name or a string of events. Gives the new group's index. */
int perfmon_addEventSet(const char *events);
int perfmon_setupCounters(int group);
int perfmon_switchActiveGroup(int group);
int perfmon_startCounters(void);
int perfmon_stopCounters(void);
/* Each fails for a group that has never been started. */
int perfmon_readCounters(void);
int perfmon_readCountersCpu(int cpu);
int perfmon_readGroupCounters(int group);
int perfmon_readGroupThreadCounters(int group, int thread);

int perfmon_getIdOfActiveGroup(void);
int perfmon_getNumberOfGroups(void);
int perfmon_getNumberOfThreads(void);
/* These two give 0, and the names NULL, for what does not exist. */
int perfmon_getNumberOfEvents(int group);
int perfmon_getNumberOfMetrics(int group);
char *perfmon_getGroupName(int group);
char *perfmon_getGroupInfoShort(int group);
char *perfmon_getGroupInfoLong(int group);
char *perfmon_getEventName(int group, int event);
char *perfmon_getCounterName(int group, int event);
char *perfmon_getMetricName(int group, int metric);

/* All that was counted up to the latest read or stop. */
double perfmon_getResult(int group, int event, int thread);
double perfmon_getMetric(int group, int metric, int thread);
double perfmon_getTimeOfGroup(int group);
/* What was counted between that and the read or stop before it. */
double perfmon_getLastResult(int group, int event, int thread);
double perfmon_getLastMetric(int group, int metric, int thread);
double perfmon_getLastTimeOfGroup(int group);

/* Gives the number of groups known on this machine. perfmon_returnGroups() frees the lists. */
int perfmon_getGroups(char ***names, char ***summaries, char ***descriptions);
void perfmon_returnGroups(int count, char **names, char **summaries, char **descriptions);

/* A group as texts. Each perfgroup_get call gives a copy, for the return call of that name. */
typedef struct {
    char *groupname, *shortinfo;
    int nevents;
    char **events, **counters;
    int nmetrics;
    char **metricnames, **metricformulas;
    char *longinfo;
} GroupInfo;

/* Each of these three fills a group, for perfgroup_returnGroup(). */
int perfgroup_new(GroupInfo *group);
int perfgroup_customGroup(const char *events, GroupInfo *group);
int perfgroup_readGroup(const char *path, const char *cpu, const char *name, GroupInfo *group);
void perfgroup_returnGroup(GroupInfo *group);
int perfgroup_addEvent(GroupInfo *group, const char *counter, const char *event);
void perfgroup_removeEvent(GroupInfo *group, const char *counter);
int perfgroup_addMetric(GroupInfo *group, const char *name, const char *formula);
void perfgroup_removeMetric(GroupInfo *group, const char *name);
/* Fails, as LIKWID's does. */
int perfgroup_mergeGroups(GroupInfo *first, GroupInfo *second);
char *perfgroup_getEventStr(GroupInfo *group);
void perfgroup_returnEventStr(char *text);
int perfgroup_setGroupName(GroupInfo *group, const char *text);
char *perfgroup_getGroupName(GroupInfo *group);
void perfgroup_returnGroupName(char *text);
int perfgroup_setShortInfo(GroupInfo *group, const char *text);
char *perfgroup_getShortInfo(GroupInfo *group);
void perfgroup_returnShortInfo(char *text);
int perfgroup_setLongInfo(GroupInfo *group, const char *text);
char *perfgroup_getLongInfo(GroupInfo *group);
void perfgroup_returnLongInfo(char *text);
int perfgroup_getGroups(const char *path, const char *cpu, char ***names, char ***summaries,
                        char ***descriptions);
void perfgroup_returnGroups(int count, char **names, char **summaries, char **descriptions);

/*
 * Reads the markers' result file and gives its number of regions. Here a `thread` is an index among
 * those that ran the region. Metrics need the same event sets as when the file was written.
 */
int perfmon_readMarkerFile(const char *path);
void perfmon_destroyMarkerResults(void);
int perfmon_getNumberOfRegions(void);
char *perfmon_getTagOfRegion(int region);
int perfmon_getGroupOfRegion(int region);
int perfmon_getEventsOfRegion(int region);
int perfmon_getMetricsOfRegion(int region);
int perfmon_getThreadsOfRegion(int region);
int perfmon_getCpulistOfRegion(int region, int capacity, int *cpus);
int perfmon_getCountOfRegion(int region, int thread);
double perfmon_getTimeOfRegion(int region, int thread);
double perfmon_getResultOfRegionThread(int region, int event, int thread);
double perfmon_getMetricOfRegionThread(int region, int metric, int thread);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/*
 * The marker macros. They call the library only with -DLIKWID_PERFMON.
 * Those without arguments take no parentheses:
 *
 *     LIKWID_MARKER_INIT;
 *     LIKWID_MARKER_START("solve");  ...  LIKWID_MARKER_STOP("solve");
 *     LIKWID_MARKER_CLOSE;
 *
 * Many sources define them again, which is legal only with the very same tokens. So the parameters
 * must keep these names.
 */
#ifdef LIKWID_PERFMON
#define LIKWID_MARKER_INIT likwid_markerInit()
#define LIKWID_MARKER_THREADINIT likwid_markerThreadInit()
#define LIKWID_MARKER_REGISTER(regionTag) likwid_markerRegisterRegion(regionTag)
#define LIKWID_MARKER_START(regionTag) likwid_markerStartRegion(regionTag)
#define LIKWID_MARKER_STOP(regionTag) likwid_markerStopRegion(regionTag)
#define LIKWID_MARKER_GET(regionTag, nevents, events, time, count)                                 \
    likwid_markerGetRegion(regionTag, nevents, events, time, count)
#define LIKWID_MARKER_RESET(regionTag) likwid_markerResetRegion(regionTag)
#define LIKWID_MARKER_SWITCH likwid_markerNextGroup()
#define LIKWID_MARKER_WRITE_FILE(markerfile) likwid_markerWriteFile(markerfile)
#define LIKWID_MARKER_CLOSE likwid_markerClose()
#else
#define LIKWID_MARKER_INIT
#define LIKWID_MARKER_THREADINIT
#define LIKWID_MARKER_REGISTER(regionTag)
#define LIKWID_MARKER_START(regionTag)
#define LIKWID_MARKER_STOP(regionTag)
#define LIKWID_MARKER_GET(regionTag, nevents, events, time, count)
#define LIKWID_MARKER_RESET(regionTag)
#define LIKWID_MARKER_SWITCH
#define LIKWID_MARKER_WRITE_FILE(markerfile)
#define LIKWID_MARKER_CLOSE
#endif

#if defined(LIKWID_NVMON) || defined(LIKWID_ROCMON)
#error "Corewise has no GPU counters; compile without -DLIKWID_NVMON and -DLIKWID_ROCMON"
#endif

#define LIKWID_NVMARKER_INIT
#define LIKWID_NVMARKER_THREADINIT
#define LIKWID_NVMARKER_REGISTER(regionTag)
#define LIKWID_NVMARKER_START(regionTag)
#define LIKWID_NVMARKER_STOP(regionTag)
#define LIKWID_NVMARKER_GET(regionTag, ngpus, nevents, events, time, count)
#define LIKWID_NVMARKER_RESET(regionTag)
#define LIKWID_NVMARKER_SWITCH
#define LIKWID_NVMARKER_CLOSE

#define NVMON_MARKER_INIT
#define NVMON_MARKER_THREADINIT
#define NVMON_MARKER_REGISTER(regionTag)
#define NVMON_MARKER_START(regionTag)
#define NVMON_MARKER_STOP(regionTag)
#define NVMON_MARKER_GET(regionTag, ngpus, nevents, events, time, count)
#define NVMON_MARKER_RESET(regionTag)
#define NVMON_MARKER_SWITCH
#define NVMON_MARKER_WRITE_FILE(markerfile)
#define NVMON_MARKER_CLOSE

#define ROCMON_MARKER_INIT
#define ROCMON_MARKER_THREADINIT
#define ROCMON_MARKER_REGISTER(regionTag)
#define ROCMON_MARKER_START(regionTag)
#define ROCMON_MARKER_STOP(regionTag)
#define ROCMON_MARKER_GET(regionTag, ngpus, nevents, events, time, count)
#define ROCMON_MARKER_RESET(regionTag)
#define ROCMON_MARKER_SWITCH
#define ROCMON_MARKER_WRITE_FILE(filename)
#define ROCMON_MARKER_CLOSE

#endif
