#include "events/sensor_search.h"

#include <string.h>
#include <unistd.h>

#include "machine/cpu_folder.h"
#include "machine/hwmon.h"
#include "machine/powercap.h"
#include "support/file.h"
#include "support/text.h"

#define NETWORK_FOLDER "/sys/class/net"
#define INFINIBAND_FOLDER "/sys/class/infiniband"

struct sensor_search {
    struct catalog *catalog;
    struct arena *arena;
    enum sensor_id id;
    const struct sensor_kind *kind;
    struct sensor_list *found;
};

struct sensor_kind {
    int (*find)(const struct sensor_search *search);
    const char *word; /* that tells its files from those of similar kinds */
    double scale;
    enum sensor_form form;
    bool is_averaged;
    const char *note, *lack, *remedy;
};

/* A NULL unit stands for the socket's, or without a socket for the node's. */
static int add(const struct sensor_search *search, const char *unit, unsigned socket,
               struct sensor sensor)
{
    if (!unit)
        unit = socket == NO_DOMAIN ? "N" : arena_printf(search->arena, "S%u", socket);
    sensor.id = search->id;
    sensor.form = sensor.form ? sensor.form : search->kind->form;
    sensor.is_averaged = search->kind->is_averaged;
    if (!unit || !sensor.place)
        return error_no_memory();
    return ARENA_PUSH(search->arena, search->found->items, search->found->count,
                      {unit, sensor, socket, -1});
}

static bool exists(const char *path)
{
    return path && access(path, F_OK) == 0;
}

/* A folder that is not there has no names. */
static size_t list(const struct sensor_search *search, const char *folder, const char ***names)
{
    size_t count;
    return folder && file_list(search->arena, folder, names, &count) == 0 ? count : 0;
}

struct sensor sensor_of_cpu_time(enum sensor_id id)
{
    enum { FIVE_TICKS_NS = 50000000 };
    return (struct sensor){"/proc/stat", 1e9 / (double)sysconf(_SC_CLK_TCK),
                           .reader = READER_CPU_TIMES, .id = id, .shortest_ns = FIVE_TICKS_NS};
}

static int find_cpu_time(const struct sensor_search *search)
{
    return ARENA_PUSH(search->arena, search->found->items, search->found->count,
                      {NULL, sensor_of_cpu_time(search->id), NO_DOMAIN, -1});
}

/* A kernel that was booted without psi=1 may have the files, and refuse to read them. */
static int find_pressure(const struct sensor_search *search)
{
    const struct sensor sensor = {search->kind->word, .factor = 1000};
    char line[16];
    return file_read_value(sensor.place, line, sizeof line) ? add(search, NULL, NO_DOMAIN, sensor)
                                                            : 0;
}

static bool has_socket(const struct sensor_list *found, unsigned socket)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].socket == socket)
            return true;
    return false;
}

/* AMD has one counter a socket, which some kernels list for each die. Its "core" is one core. */
static int find_powercap(const struct sensor_search *search)
{
    struct arena *arena = search->arena;
    const struct cw_machine *machine = search->catalog->machine;
    bool is_intel = strcmp(machine->identity.vendor, "GenuineIntel") == 0;
    struct powercap_zone *zones;
    size_t count;
    if (!is_intel && search->id == SENSOR_POWERCAP_CORES)
        return 0;
    TRY(powercap_list(arena, machine, search->kind->word, &zones, &count));
    for (size_t i = 0; i < count; i++) {
        unsigned socket = zones[i].socket;
        if ((!is_intel || socket == NO_DOMAIN) && has_socket(search->found, socket))
            continue;
        const char *limit = arena_printf(arena, "%s/max_energy_range_uj", zones[i].folder);
        long long range;
        if (!limit || !file_read_integer(limit, &range) || range < 0)
            range = 0;
        TRY(add(search, NULL, socket,
                (struct sensor){arena_printf(arena, "%s/energy_uj", zones[i].folder), 1,
                                .range = (uint64_t)range}));
    }
    return 0;
}

static int add_labelled_sockets(const struct sensor_search *search, const char *drivers,
                                const char *kind, const char *label, enum sensor_form form)
{
    struct hwmon_channel *channels;
    size_t count;
    uint64_t socket;
    TRY(hwmon_list(search->arena, HWMON_FOLDER, drivers, kind, &channels, &count));
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(channels[i].label, label) &&
            text_to_u64(channels[i].label + strlen(label), &socket) &&
            socket < machine_domain_count(search->catalog->machine, 'S') &&
            !has_socket(search->found, (unsigned)socket))
            TRY(add(search, NULL, (unsigned)socket,
                    (struct sensor){channels[i].path, 1, .form = form}));
    return 0;
}

/* AMD's drivers count microjoules, and the ACPI meters of NVIDIA's Grace tell microwatts. */
static int find_hwmon_package(const struct sensor_search *search)
{
    TRY(add_labelled_sockets(search, "amd_energy zenergy", "energy", "Esocket", FORM_TOTAL));
    return add_labelled_sockets(search, "power_meter", "power", "CPU Power Socket ", FORM_RATE);
}

/* A server's only ACPI meter is that of its power supply. Several would overlap. */
static int find_hwmon_platform(const struct sensor_search *search)
{
    struct hwmon_channel *meters;
    size_t count;
    TRY(hwmon_list(search->arena, HWMON_FOLDER, "power_meter", "power", &meters, &count));
    if (count != 1 || strstr(meters->label, "Socket"))
        return 0;
    return add(search, NULL, NO_DOMAIN, (struct sensor){meters->path, 1, .form = FORM_RATE});
}

static int find_temperature(const struct sensor_search *search)
{
    struct thermometer *all;
    size_t count;
    TRY(hwmon_thermometers(search->arena, search->catalog->machine, &all, &count));
    for (size_t i = 0; i < count; i++)
        if (all[i].core_id < 0)
            TRY(add(search, NULL, all[i].socket, (struct sensor){all[i].path, .factor = 1}));
    return 0;
}

static int find_frequency(const struct sensor_search *search)
{
    const struct cw_machine *machine = search->catalog->machine;
    for (const struct machine_cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
         cpu++) {
        const char *path = arena_printf(search->arena, CPU_FOLDER "/cpu%u/cpufreq/scaling_cur_freq",
                                        cpu->os_index);
        if (!exists(path))
            continue;
        TRY(add(search, NULL, cpu->socket, (struct sensor){path, .factor = 1}));
        search->found->items[search->found->count - 1].cpu = (int)cpu->os_index;
    }
    return 0;
}

static bool has_entry(const struct sensor_search *search, const char *interface, const char *start)
{
    const char **names, *folder = arena_printf(search->arena, NETWORK_FOLDER "/%s", interface);
    for (size_t i = list(search, folder, &names); i--;)
        if (text_starts_with(names[i], start))
            return true;
    return false;
}

/*
 * Bonds, bridges and VLANs stand on other interfaces and would count their data again. So only
 * those of hardware count, or in a container without any, those that stand on no other.
 */
static int find_network(const struct sensor_search *search)
{
    const char **names;
    size_t count = list(search, NETWORK_FOLDER, &names);
    for (int pass = 0; pass < 2 && !search->found->count; pass++) {
        for (size_t i = 0; i < count; i++) {
            const char *path = arena_printf(search->arena, NETWORK_FOLDER "/%s/statistics/%s",
                                            names[i], search->kind->word);
            if (!exists(path) || has_entry(search, names[i], "lower_") ||
                (pass ? strcmp(names[i], "lo") == 0 : !has_entry(search, names[i], "device")))
                continue;
            const char *unit = text_printable(search->arena, names[i]);
            TRY(unit ? add(search, unit, NO_DOMAIN, (struct sensor){path, .factor = 1})
                     : error_no_memory());
        }
    }
    return 0;
}

/* A port counts words of four bytes. An old one has 32 bits for that, and stops when full. */
static int find_infiniband(const struct sensor_search *search)
{
    struct arena *arena = search->arena;
    const char **cards, **ports;
    for (size_t i = 0, count = list(search, INFINIBAND_FOLDER, &cards); i < count; i++) {
        const char *folder = arena_printf(arena, INFINIBAND_FOLDER "/%s/ports", cards[i]);
        for (size_t j = 0, port_count = list(search, folder, &ports); j < port_count; j++) {
            const char *path =
                arena_printf(arena, "%s/%s/counters/%s", folder, ports[j], search->kind->word);
            const char *unit = arena_printf(arena, "%s/%s", cards[i], ports[j]);
            if (!unit || !(unit = text_printable(arena, unit)))
                return error_no_memory();
            if (exists(path))
                TRY(add(search, unit, NO_DOMAIN, (struct sensor){path, 4, .stuck = UINT32_MAX}));
        }
    }
    return 0;
}

/* All of the machine's. Which of them the job may use shows only when the plan is prepared. */
static int find_gpus(const struct sensor_search *search)
{
    const struct cw_machine *machine;
    TRY(catalog_need_devices(search->catalog, &machine));
    for (const struct device *it = machine->devices; it < machine->devices + machine->device_count;
         it++)
        if (it->kind == DEVICE_GPU && (it->vendor == VENDOR_NVIDIA || it->vendor == VENDOR_AMD))
            TRY(add(search, it->name, NO_DOMAIN,
                    (struct sensor){it->pci_address, .reader = READER_GPU}));
    return 0;
}

#define WHOLE(what) "counted for the whole " what ", with all that runs there"
#define ALL_DATA "all data of the card, whoever sends it"
#define CPU_TIME find_cpu_time, .note = CPU_TIME_NOTE
#define PRESSURE(file)                                                                             \
    find_pressure, "/proc/pressure/" file, .is_averaged = true, .note = WHOLE("machine"),          \
                                           .lack = "the kernel does not keep pressure",            \
                                           .remedy = "Boot Linux 4.20 or later with psi=1."
#define POWERCAP(zone, scope)                                                                      \
    find_powercap, zone, 1e-6,                                                                     \
        .note = WHOLE(scope), .lack = "powercap has no such zone",                                 \
        .remedy = "As root: modprobe intel_rapl_msr. Virtual machines have none."
#define HWMON(find, scope)                                                                         \
    find, .scale = 1e-6, .note = WHOLE(scope), .lack = "no hwmon driver tells this energy"
#define NETWORK(file) find_network, file, .note = ALL_DATA, .lack = "this machine has no network"
#define INFINIBAND(file)                                                                           \
    find_infiniband, file, .note = ALL_DATA, .lack = "this machine has no InfiniBand port"
#define GPU(...)                                                                                   \
    find_gpus, NULL, __VA_ARGS__, .note = WHOLE("GPU"),                                            \
                                  .lack = "this machine has no GPU of NVIDIA or AMD",              \
                                  .remedy = "'topo --io' lists its devices."

static const struct sensor_kind kinds[] = {
    [SENSOR_BUSY_TIME] = {CPU_TIME},
    [SENSOR_USER_TIME] = {CPU_TIME},
    [SENSOR_SYSTEM_TIME] = {CPU_TIME},
    [SENSOR_IDLE_TIME] = {CPU_TIME},
    [SENSOR_IOWAIT_TIME] = {CPU_TIME},
    [SENSOR_STEAL_TIME] = {CPU_TIME},
    [SENSOR_CPU_PRESSURE] = {PRESSURE("cpu")},
    [SENSOR_MEMORY_PRESSURE] = {PRESSURE("memory")},
    [SENSOR_IO_PRESSURE] = {PRESSURE("io")},
    [SENSOR_POWERCAP_PACKAGE] = {POWERCAP("package", "socket")},
    [SENSOR_POWERCAP_CORES] = {POWERCAP("core", "socket")},
    [SENSOR_POWERCAP_DRAM] = {POWERCAP("dram", "socket")},
    [SENSOR_POWERCAP_PLATFORM] = {POWERCAP("psys", "machine")},
    [SENSOR_HWMON_PACKAGE] = {HWMON(find_hwmon_package, "socket")},
    [SENSOR_HWMON_PLATFORM] = {HWMON(find_hwmon_platform, "machine")},
    [SENSOR_CPU_TEMPERATURE] = {find_temperature, NULL, 1e-3, FORM_LEVEL, true,
                                .lack = "no hwmon driver tells the CPU's temperature",
                                .remedy = "As root: modprobe coretemp, or k10temp for AMD. Virtual "
                                          "machines have none."},
    [SENSOR_CPU_FREQUENCY] = {find_frequency, NULL, 1e3, FORM_LEVEL, true,
                              "as cpufreq tells it, for idle CPUs too",
                              .lack = "no cpufreq driver tells the CPU's clock",
                              .remedy = "Let the operating system control the clock in the "
                                        "firmware's settings. Virtual machines have none."},
    [SENSOR_NETWORK_RECEIVED] = {NETWORK("rx_bytes")},
    [SENSOR_NETWORK_SENT] = {NETWORK("tx_bytes")},
    [SENSOR_INFINIBAND_RECEIVED] = {INFINIBAND("port_rcv_data")},
    [SENSOR_INFINIBAND_SENT] = {INFINIBAND("port_xmit_data")},
    [SENSOR_GPU_UTILISATION] = {GPU(1e-3, FORM_LEVEL, true)},
    [SENSOR_GPU_MEMORY] = {GPU(GPU_MEMORY_GRAIN, FORM_LEVEL)},
    [SENSOR_GPU_PEAK_MEMORY] = {GPU(1, FORM_PEAK)},
    [SENSOR_GPU_ENERGY] = {GPU(1e-6)},
    [SENSOR_GPU_TEMPERATURE] = {GPU(1e-3, FORM_LEVEL, true)},
    [SENSOR_GPU_FREQUENCY] = {GPU(1e3, FORM_LEVEL, true)},
};

int sensors_find(struct catalog *catalog, struct arena *arena, enum sensor_id id,
                 struct event *event, struct sensor_list *found)
{
    const struct sensor_kind *kind = &kinds[id];
    *found = (struct sensor_list){0};
    event->scale = kind->scale;
    event->is_gauge = kind->form == FORM_LEVEL || kind->form == FORM_PEAK;
    if (!catalog->machine->live && kind->find != find_gpus && kind->find != find_cpu_time) {
        event->gap = (struct gap){CW_STATUS_UNSUPPORTED,
                                  "a saved machine does not describe its sensors", NULL};
        return 0;
    }
    TRY(kind->find(&(struct sensor_search){catalog, arena, id, kind, found}));
    if (!found->count) {
        event->gap = (struct gap){CW_STATUS_UNSUPPORTED, kind->lack, kind->remedy};
        return 0;
    }
    event->shared = found->items->unit;
    event->note = kind->note;
    return 0;
}
