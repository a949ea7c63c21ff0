/*
 * A sensor is a counter that a file of the kernel or a GPU's library tells, and not perf_event. It
 * watches a CPU, a domain or a device, with all that runs there.
 */
#pragma once

#include "events/group.h"

/* Like ACCOUNTING_TYPE above it, a type that no PMU has. Its config is a sensor_id. */
#define SENSOR_TYPE (UINT32_MAX - 1)

enum sensor_id {
    SENSOR_BUSY_TIME,
    SENSOR_USER_TIME,
    SENSOR_SYSTEM_TIME,
    SENSOR_IDLE_TIME,
    SENSOR_IOWAIT_TIME,
    SENSOR_STEAL_TIME,
    SENSOR_CPU_PRESSURE,
    SENSOR_MEMORY_PRESSURE,
    SENSOR_IO_PRESSURE,
    SENSOR_POWERCAP_PACKAGE,
    SENSOR_POWERCAP_CORES,
    SENSOR_POWERCAP_DRAM,
    SENSOR_POWERCAP_PLATFORM,
    SENSOR_HWMON_PACKAGE,
    SENSOR_HWMON_PLATFORM,
    SENSOR_CPU_TEMPERATURE,
    SENSOR_CPU_FREQUENCY,
    SENSOR_NETWORK_RECEIVED,
    SENSOR_NETWORK_SENT,
    SENSOR_INFINIBAND_RECEIVED,
    SENSOR_INFINIBAND_SENT,
    SENSOR_GPU_UTILISATION,
    SENSOR_GPU_MEMORY,
    SENSOR_GPU_PEAK_MEMORY,
    SENSOR_GPU_ENERGY,
    SENSOR_GPU_TEMPERATURE,
    SENSOR_GPU_FREQUENCY,
};

enum sensor_reader {
    READER_FILE,      /* the number in its first line, after the last '=' if there is one */
    READER_CPU_TIMES, /* the line of the target's CPU in /proc/stat */
    READER_GPU,       /* the plan's preparation replaces it by the vendor's way */
    READER_NVML,
};

/* What a sensor tells, and what a stretch counts of that. */
enum sensor_form {
    FORM_TOTAL, /* a number that grows: its growth */
    FORM_RATE,  /* so much a second, such as power: its integral */
    FORM_LEVEL, /* its mean over the time */
    FORM_PEAK,  /* a level: the highest so far */
};

/* The word of a level grows by the level in each of these. */
enum { LEVEL_TICK_NS = 1000000 };
/* A GPU's mean memory is counted in these, so that its word lasts for a century. */
enum { GPU_MEMORY_GRAIN = 65536 };

struct sensor {
    const char *place; /* a file, or a GPU's PCI address */
    double factor;     /* turns what it tells into the event's counts */
    enum sensor_form form;
    enum sensor_reader reader;
    enum sensor_id id;
    bool is_averaged;     /* a total over several is their mean */
    uint64_t shortest_ns; /* stretch that it can measure, if it advances in steps; else 0 */
    uint64_t range; /* of an energy counter that starts again from 0, in microjoules; else 0 */
    uint64_t stuck; /* the value at which it stops counting, or 0 */
    void *device;   /* NVML's handle */
};

struct placed_sensor {
    const char *unit; /* "S1", "eth0"; NULL for one that each counted CPU has */
    struct sensor sensor;
    unsigned socket; /* that it belongs to, or NO_DOMAIN */
    int cpu;         /* likewise, or -1 */
};

/* The sensors behind one event. */
struct sensor_list {
    struct placed_sensor *items;
    size_t count;
};
