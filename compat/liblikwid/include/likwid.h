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
#include <stdint.h>
#include <string.h>

#include "bstrlib.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The release of LIKWID that the loaded library stands in for. */
int likwid_getMajorVersion(void);
int likwid_getMinorVersion(void);
int likwid_getBugfixVersion(void);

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

/* Configuration. Access is always through perf_event, so the HPM calls have nothing to set up. */
typedef enum { ACCESSMODE_PERF = -1, ACCESSMODE_DIRECT, ACCESSMODE_DAEMON } AccessMode;

typedef struct {
    char *configFileName, *topologyCfgFileName, *daemonPath, *groupPath; /* all NULL */
    AccessMode daemonMode;
    int maxNumThreads, maxNumNodes;
} Likwid_Configuration;
typedef Likwid_Configuration *Configuration_t;

int init_configuration(void);
int destroy_configuration(void);
Configuration_t get_configuration(void);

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
    uint32_t dieId, inCpuSet;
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
    uint32_t numHWThreads, activeHWThreads, numSockets, numDies;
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

/* The libraries numbered 5.4 and 5.5 lay these two out as those releases do. */
#ifndef COREWISE_LIKWID_LATER_AFFINITY
typedef struct {
    bstring tag;
    uint32_t numberOfProcessors, numberOfCores;
    int *processorList;
} AffinityDomain;

typedef struct {
    uint32_t numberOfSocketDomains, numberOfNumaDomains, numberOfProcessorsPerSocket;
    uint32_t numberOfCacheDomains, numberOfCoresPerCache, numberOfProcessorsPerCache;
    uint32_t numberOfAffinityDomains;
    AffinityDomain *domains;
} AffinityDomains;
#endif
typedef AffinityDomains *AffinityDomains_t;

int affinity_init(void);
void affinity_finalize(void);
AffinityDomains_t get_affinityDomains(void);

/*
 * Stores the first `capacity` CPUs of an expression such as "S1:0-3", and gives their number: 0 for
 * a bad one. The allowed CPUs are those at topology_init().
 */
int cpustr_to_cpulist(const char *expression, int *cpus, int capacity);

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
/* A group's name or a string of events. Gives the new group's index. */
int perfmon_addEventSet(const char *events);
int perfmon_setupCounters(int group);
int perfmon_switchActiveGroup(int group);
int perfmon_startCounters(void);
int perfmon_stopCounters(void);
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
 */
#ifdef LIKWID_PERFMON
#define COREWISE_LIKWID_CALL(call) call
#else
#define COREWISE_LIKWID_CALL(call)
#endif

#define LIKWID_MARKER_INIT COREWISE_LIKWID_CALL(likwid_markerInit())
#define LIKWID_MARKER_THREADINIT COREWISE_LIKWID_CALL(likwid_markerThreadInit())
#define LIKWID_MARKER_REGISTER(tag) COREWISE_LIKWID_CALL(likwid_markerRegisterRegion(tag))
#define LIKWID_MARKER_START(tag) COREWISE_LIKWID_CALL(likwid_markerStartRegion(tag))
#define LIKWID_MARKER_STOP(tag) COREWISE_LIKWID_CALL(likwid_markerStopRegion(tag))
#define LIKWID_MARKER_GET(tag, event_count, events, seconds, calls)                                \
    COREWISE_LIKWID_CALL(likwid_markerGetRegion(tag, event_count, events, seconds, calls))
#define LIKWID_MARKER_RESET(tag) COREWISE_LIKWID_CALL(likwid_markerResetRegion(tag))
#define LIKWID_MARKER_SWITCH COREWISE_LIKWID_CALL(likwid_markerNextGroup())
#define LIKWID_MARKER_WRITE_FILE(path) COREWISE_LIKWID_CALL(likwid_markerWriteFile(path))
#define LIKWID_MARKER_CLOSE COREWISE_LIKWID_CALL(likwid_markerClose())

#if defined(LIKWID_NVMON) || defined(LIKWID_ROCMON)
#error "Corewise has no GPU counters; compile without -DLIKWID_NVMON and -DLIKWID_ROCMON"
#endif

#define NVMON_MARKER_INIT
#define NVMON_MARKER_THREADINIT
#define NVMON_MARKER_REGISTER(tag)
#define NVMON_MARKER_START(tag)
#define NVMON_MARKER_STOP(tag)
#define NVMON_MARKER_GET(...)
#define NVMON_MARKER_RESET(tag)
#define NVMON_MARKER_SWITCH
#define NVMON_MARKER_WRITE_FILE(path)
#define NVMON_MARKER_CLOSE

#define ROCMON_MARKER_INIT
#define ROCMON_MARKER_THREADINIT
#define ROCMON_MARKER_REGISTER(tag)
#define ROCMON_MARKER_START(tag)
#define ROCMON_MARKER_STOP(tag)
#define ROCMON_MARKER_GET(...)
#define ROCMON_MARKER_RESET(tag)
#define ROCMON_MARKER_SWITCH
#define ROCMON_MARKER_WRITE_FILE(path)
#define ROCMON_MARKER_CLOSE

#endif
