/* The power_ calls. One monitor counts the energy of all sockets, from the first call on. */
#include <math.h>

#include <corewise/monitor.h>

#include "clocks.h"
#include "energy.h"
#include "layer.h"
#include "likwid.h"
#include "sources/sensors.h"

/* As on Intel's servers. A reading of 32 bits thus wraps after 262 kJ. */
static const double JOULES_PER_STEP = 0x1p-14;
static const char *const LIMIT_FILES[] = {"constraint_0_power_limit_uw",
                                          "constraint_0_time_window_us"};

const char *power_names[NUM_POWER_DOMAINS] = {"PKG", "PP0", "PP1", "DRAM", "PLATFORM"};

static struct cw_monitor *monitor;
static PowerInfo info;

static int open_monitor(void)
{
    struct arena arena = {0};
    const char *events = energy_events(&arena, NUM_POWER_DOMAINS);
    int status = events ? from_library(cw_monitor_open(
                              events, NULL, CW_MONITOR_PROCESS | CW_COUNT_MULTIPLEX, &monitor))
                        : error_no_memory();
    arena_release(&arena);
    return status < 0 ? status : from_library(cw_monitor_start(monitor));
}

static int find_socket(int cpu, PowerType domain, const struct cw_machine **machine)
{
    TRY(layer_machine(machine));
    const struct machine_cpu *place;
    TRY(layer_cpu(cpu, &place));
    return (unsigned)domain < NUM_POWER_DOMAINS
               ? (int)place->socket
               : error_set(EINVAL, "there is no energy domain %u", (unsigned)domain);
}

static int read_joules(int cpu, PowerType domain, double *joules)
{
    const struct cw_machine *machine;
    int socket = find_socket(cpu, domain, &machine);
    TRY(socket);
    if (!monitor)
        TRY(open_monitor());
    struct cw_table *table;
    TRY(from_library(cw_monitor_difference(monitor, NULL, NULL, &table)));
    int status =
        energy_of_socket(machine, table, (enum energy_domain)domain, (unsigned)socket, joules);
    cw_table_free(table);
    return status;
}

/* Reads some files of the domain's powercap zone. */
static int read_zone(int cpu, PowerType domain, size_t count, const char *const *names,
                     long long *values)
{
    const struct cw_machine *machine;
    int status = find_socket(cpu, domain, &machine);
    TRY(status);
    struct arena arena = {0};
    const char *zones[ENERGY_DOMAINS];
    find_zones(&arena, machine, (unsigned)status, zones);
    for (size_t i = 0; i < count; i++)
        if ((values[i] = zone_number(zones[domain], names[i])) < 0)
            status = error_set(ENOTSUP, "no powercap driver tells it for CPU %d", cpu);
    arena_release(&arena);
    return status;
}

static void describe_domain(int cpu, PowerType type, const char *zone)
{
    double joules;
    struct power_rating rating = power_rating_of(zone);
    PowerDomain *domain = &info.domains[type];
    *domain = (PowerDomain){type, .energyUnit = JOULES_PER_STEP, .tdp = 1e6 * rating.thermal,
                            .maxPower = 1e6 * rating.most};
    if (rating.thermal)
        domain->supportFlags |= POWER_DOMAIN_SUPPORT_INFO;
    if (zone_number(zone, LIMIT_FILES[0]) >= 0)
        domain->supportFlags |= POWER_DOMAIN_SUPPORT_LIMIT;
    if (read_joules(cpu, type, &joules) >= 0) {
        domain->supportFlags |= POWER_DOMAIN_SUPPORT_STATUS;
        info.hasRAPL = 1;
    }
}

static int describe(int cpu)
{
    static double no_steps[1];
    const struct cw_machine *machine;
    int socket = find_socket(cpu, PKG, &machine);
    TRY(socket);
    uint64_t base = base_clock((unsigned)cpu), lowest_hz = 0;
    sensor_cpu_clock((unsigned)cpu, CPU_CLOCK_LOWEST, &lowest_hz);
    info = (PowerInfo)
    {
        .baseFrequency = base ? (double)base / 1e3 : (double)timer_getCpuClock() / 1e6,
        .minFrequency = (double)lowest_hz / 1e6, .turbo.steps = no_steps, .powerUnit = 1,
        .timeUnit = 1, .uncoreMinFreq = (double)freq_getUncoreFreqMin(socket),
        .uncoreMaxFreq = (double)freq_getUncoreFreqMax(socket),
        .perfBias = (uint8_t)energy_bias((unsigned)cpu),
#if COREWISE_LIKWID_MINOR >= 4
        .statusRegWidth = 8 * sizeof((PowerData *)0)->before,
#endif
        .numDomains = NUM_POWER_DOMAINS,
    };
    struct arena arena = {0};
    const char *zones[ENERGY_DOMAINS];
    find_zones(&arena, machine, (unsigned)socket, zones);
    /* The package comes last, so that its cause is the one that is told. */
    for (int type = PLATFORM; type >= PKG; type--)
        describe_domain(cpu, (PowerType)type, zones[type]);
    arena_release(&arena);
    return info.hasRAPL ? 0 : -ENOTSUP;
}

int power_init(int cpu)
{
    LOCK_LAYER();
    return info.hasRAPL || reported("measure energy", describe(cpu)) >= 0;
}

PowerInfo_t get_powerInfo(void)
{
    LOCK_LAYER();
    if (!info.numDomains)
        describe(likwid_getProcessorId());
    return &info;
}

void power_finalize(void)
{
    LOCK_LAYER();
    cw_monitor_close(monitor);
    monitor = NULL;
    info = (PowerInfo){0};
}

static int take_reading(PowerData *data, int cpu, PowerType domain, bool is_start)
{
    LOCK_LAYER();
    if (!data)
        return -EFAULT;
    double joules = 0;
    int status = reported("read the energy", read_joules(cpu, domain, &joules));
    data->domain = (int)domain;
    *(is_start ? &data->before : &data->after) =
        status < 0 ? 0 : (__typeof__(data->before))(uint64_t)(joules / JOULES_PER_STEP);
    return status;
}

int power_start(PowerData_t data, int cpu, PowerType domain)
{
    return take_reading(data, cpu, domain, true);
}

int power_stop(PowerData_t data, int cpu, PowerType domain)
{
    return take_reading(data, cpu, domain, false);
}

double power_getEnergyUnit(int domain)
{
    return domain >= 0 && domain < NUM_POWER_DOMAINS &&
                   get_powerInfo()->domains[domain].supportFlags & POWER_DOMAIN_SUPPORT_STATUS
               ? JOULES_PER_STEP
               : NAN;
}

double power_printEnergy(const PowerData *data)
{
    return (double)(data->after - data->before) * power_getEnergyUnit(data->domain);
}

int power_limitGet(int cpu, PowerType domain, double *microwatts, double *microseconds)
{
    LOCK_LAYER();
    long long limit[LENGTH(LIMIT_FILES)] = {0};
    TRY(reported("read the power limit",
                 read_zone(cpu, domain, LENGTH(limit), LIMIT_FILES, limit)));
    *microwatts = (double)limit[0];
    *microseconds = (double)limit[1];
    return 0;
}

int power_limitState(int cpu, PowerType domain)
{
    LOCK_LAYER();
    const char *file = "enabled";
    long long is_enabled = 0;
    TRY(reported("read the power limit", read_zone(cpu, domain, 1, &file, &is_enabled)));
    return is_enabled != 0;
}

int power_limitSet(int cpu, PowerType domain, double microwatts, double microseconds, int clamps)
{
    (void)cpu, (void)domain, (void)microwatts, (void)microseconds, (void)clamps;
    return reported("set the power limit",
                    error_set(EPERM, "that is left to root, in /sys/class/powercap"));
}
