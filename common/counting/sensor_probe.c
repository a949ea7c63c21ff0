#include "counting/sensor_probe.h"

#include <string.h>
#include <unistd.h>

#include "counting/probe.h"
#include "events/sensor_search.h"
#include "sources/amd_gpu.h"
#include "sources/nvidia.h"
#include "sources/sensor_set.h"

static const struct gap no_cpus = {CW_STATUS_UNSUPPORTED, "it is the time of whole CPUs",
                                   "Add --system."};
static const struct gap no_gpu = {
    CW_STATUS_NOT_COUNTED, "no GPU is visible to the job",
    "Ask the batch system for one, and check CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES."};
static const struct gap second_die = {CW_STATUS_NOT_COUNTED,
                                      "the first GPU of an MI250 tells the power of both", NULL};

struct sensor_probe {
    struct plan *plan; /* whose batches are being rebuilt */
    struct catalog *catalog;
    struct gpu_list gpus[2]; /* AMD's and NVIDIA's */
    bool is_listed[2];
};

/* Zeroed if it answers, or may do so later, as a GPU that sleeps does. */
static struct gap try_sensor(struct arena *arena, const struct batch *batch)
{
    const struct sensor *sensor = batch->sensor;
    uint64_t value;
    int error = sensor->reader == READER_CPU_TIMES ? 0 : sensor_read(sensor, &value);
    if (!error || error == -EBUSY || error == -EAGAIN ||
        (error == -EPERM && access(sensor->place, R_OK) == 0))
        return (struct gap){0};
    if (sensor->reader == READER_NVML && error == -EIO)
        return (struct gap){CW_STATUS_NOT_COUNTED,
                            arena_printf(arena, "NVIDIA's driver fails to read %s", batch->unit),
                            "Get nvidia-smi to work here first."};
    if (sensor->reader == READER_NVML)
        return (struct gap){
            error == -EACCES ? CW_STATUS_DENIED : CW_STATUS_UNSUPPORTED,
            arena_printf(arena, "NVIDIA's driver does not tell this of %s%s", batch->unit,
                         sensor->id == SENSOR_GPU_UTILISATION ? ", nor of any GPU under MIG" : ""),
            NULL};
    if (error == -EACCES || error == -EPERM)
        return (struct gap){
            CW_STATUS_DENIED, arena_printf(arena, "only root may read %s", sensor->place),
            sensor->range
                ? "Allow it until the next boot with: sudo chmod a+r "
                  "/sys/class/powercap/*/energy_uj"
                : arena_printf(arena, "Allow it until the next boot with: sudo chmod a+r %s",
                               sensor->place)};
    if (error == -EOVERFLOW)
        return (struct gap){CW_STATUS_UNSUPPORTED,
                            arena_printf(arena, "the 32-bit counter of %s is full", batch->unit),
                            "As root, reset it with perfquery -R."};
    return (struct gap){CW_STATUS_UNSUPPORTED,
                        arena_printf(arena, "%s gives no number", sensor->place), NULL};
}

static int keep(const struct sensor_probe *probe, struct batch batch)
{
    if (!batch.gap.status)
        batch.gap = try_sensor(&probe->plan->arena, &batch);
    if (batch.gap.status && !batch.gap.reason)
        return error_no_memory();
    return plan_add_batch(probe->plan, &batch);
}

/* The gap holds only if no other sensor is left for the event; see settle_events(). */
static int drop(const struct sensor_probe *probe, const struct batch *batch, const struct gap *gap)
{
    if (gap != &no_gpu || !plan_event_of(probe->plan, batch, 0)->gap.status)
        plan_event_of(probe->plan, batch, 0)->gap = *gap;
    return 0;
}

static int keep_for_gpu(const struct sensor_probe *probe, struct batch batch, const struct gpu *gpu)
{
    struct arena *arena = &probe->plan->arena;
    if ((batch.gap = gpu->gap).status)
        return keep(probe, batch);
    struct sensor *sensor = arena_copy(arena, batch.sensor, 1, sizeof *sensor);
    if (!(batch.sensor = sensor))
        return error_no_memory();
    if (gpu->device->vendor == VENDOR_NVIDIA) {
        nvidia_choose(gpu, sensor);
        return keep(probe, batch);
    }
    int whose = amd_gpu_choose(arena, gpu, sensor);
    TRY(whose);
    if (whose != AMD_OWN)
        TRY(note_join(arena, &plan_event_of(probe->plan, &batch, 0)->note, second_die.reason));
    return whose == AMD_AT_OTHER ? drop(probe, &batch, &second_die) : keep(probe, batch);
}

/* Under MIG, the memory is counted for each slice that the job has, as G0/mig1. */
static int probe_gpu(const struct sensor_probe *probe, struct batch batch,
                     const struct gpu_list *list)
{
    struct arena *arena = &probe->plan->arena;
    enum sensor_id id = batch.sensor->id;
    const struct gpu *whole = NULL;
    struct idset slices = {0};
    for (const struct gpu *gpu = list->items; gpu < list->items + list->count; gpu++) {
        if (strcmp(gpu->device->name, batch.unit) != 0)
            continue;
        whole = whole ? whole : gpu;
        if (!gpu->is_slice || (id != SENSOR_GPU_MEMORY && id != SENSOR_GPU_PEAK_MEMORY) ||
            idset_has(&slices, gpu->slice))
            continue;
        struct batch of_slice = batch;
        if (!(of_slice.unit = arena_printf(arena, "%s/mig%u", batch.unit, gpu->slice)))
            return error_no_memory();
        TRY(idset_add(arena, &slices, gpu->slice));
        TRY(keep_for_gpu(probe, of_slice, gpu));
    }
    if (idset_count(&slices))
        return 0;
    return whole ? keep_for_gpu(probe, batch, whole) : drop(probe, &batch, &no_gpu);
}

static int probe_planned_gpu(struct sensor_probe *probe, struct batch batch)
{
    const struct cw_machine *machine;
    TRY(catalog_need_devices(probe->catalog, &machine));
    const struct device *device = machine->devices;
    while (strcmp(device->name, batch.unit) != 0)
        device++;
    bool is_nvidia = device->vendor == VENDOR_NVIDIA;
    struct gpu_list *list = &probe->gpus[is_nvidia];
    if (!probe->is_listed[is_nvidia])
        TRY((is_nvidia ? nvidia_list : amd_gpu_list)(&probe->plan->arena, machine, list));
    probe->is_listed[is_nvidia] = true;
    batch.gap = list->gap;
    return batch.gap.status ? keep(probe, batch) : probe_gpu(probe, batch, list);
}

/* An event that has sensors left has the gap of the first that cannot be read, or none. */
static void settle_events(const struct plan *plan)
{
    for (size_t i = 0; i < plan->batch_count; i++)
        if (plan->batches[i].sensor)
            plan_event_of(plan, &plan->batches[i], 0)->gap = (struct gap){0};
    for (size_t i = plan->batch_count; i--;)
        if (plan->batches[i].sensor && plan->batches[i].gap.status)
            plan_event_of(plan, &plan->batches[i], 0)->gap = plan->batches[i].gap;
}

int plan_probe_sensors(struct plan *plan, struct catalog *catalog, bool cpu_wide,
                       const struct gap *elsewhere)
{
    struct sensor_probe probe = {plan, .catalog = catalog};
    for (const struct batch *end, *batch = plan_take_batches(plan, &end); batch < end; batch++) {
        if (!batch->sensor)
            TRY(plan_add_batch(plan, batch));
        else if (batch->sensor->reader == READER_GPU)
            TRY(probe_planned_gpu(&probe, *batch));
        else if (batch->unit ? elsewhere != NULL : !cpu_wide)
            TRY(drop(&probe, batch, batch->unit ? elsewhere : &no_cpus));
        else
            TRY(keep(&probe, *batch));
    }
    settle_events(plan);
    return 0;
}

/* The kernel's codes for the events of its power PMU, and the sensors that read the same counter.
 */
static const struct energy_twin {
    uint64_t config;
    enum sensor_id id;
} energy_twins[] = {{1, SENSOR_POWERCAP_CORES},
                    {2, SENSOR_POWERCAP_PACKAGE},
                    {2, SENSOR_HWMON_PACKAGE},
                    {3, SENSOR_POWERCAP_DRAM},
                    {5, SENSOR_POWERCAP_PLATFORM}};
static const double PMU_COUNTS_PER_MICROJOULE = 4294967296.0 / 1e6;

static bool are_readable(const struct sensor_list *list)
{
    uint64_t value;
    for (size_t i = 0; i < list->count; i++)
        if (sensor_read(&list->items[i].sensor, &value) < 0)
            return false;
    return list->count;
}

/* The PMU may have a batch for each die of a socket, and each of them leads to the same sensors. */
static bool has_sensor(const struct plan *plan, const struct batch *denied, const char *place)
{
    for (const struct batch *it = plan->batches; it != plan->batches + plan->batch_count; it++)
        if (it->sensor && plan_event_of(plan, it, 0) == plan_event_of(plan, denied, 0) &&
            strcmp(it->sensor->place, place) == 0)
            return true;
    return false;
}

/* The event keeps its name and scale, so it merges with that of hosts that allow the PMU. */
static int add_twins(struct plan *plan, const struct cw_machine *machine,
                     const struct batch *denied, const struct sensor_list *list)
{
    const struct machine_cpu *owner = machine_cpu(machine, (unsigned)idset_next(&denied->cpus, -1));
    for (struct placed_sensor *it = list->items; it < list->items + list->count; it++) {
        if ((owner && it->socket != NO_DOMAIN && it->socket != owner->socket) ||
            has_sensor(plan, denied, it->sensor.place))
            continue;
        it->sensor.factor *= PMU_COUNTS_PER_MICROJOULE;
        TRY(plan_add_sensor(plan, denied->group, denied->counters->event, it->unit, &it->sensor));
        plan->batches[plan->batch_count - 1].stands_in_for = denied->gap;
    }
    return 0;
}

static int keep_or_replace(struct plan *plan, struct catalog *catalog, const struct batch *batch)
{
    bool is_denied = batch->gap.status == CW_STATUS_DENIED && strcmp(batch->pmu, "power") == 0;
    for (size_t i = 0; is_denied && i < LENGTH(energy_twins); i++) {
        struct sensor_list list;
        struct event twin = {0}, *event = plan_event_of(plan, batch, 0);
        if (energy_twins[i].config != batch->counters->config)
            continue;
        TRY(sensors_find(catalog, &plan->arena, energy_twins[i].id, &twin, &list));
        if (!are_readable(&list))
            continue;
        event->gap = (struct gap){0};
        event->note = twin.note;
        TRY(note_join(&plan->arena, &event->note, "from sysfs, as perf_event denies it"));
        return add_twins(plan, catalog->machine, batch, &list);
    }
    return plan_add_batch(plan, batch);
}

int plan_replace_denied_energy(struct plan *plan, struct catalog *catalog)
{
    for (const struct batch *end, *batch = plan_take_batches(plan, &end); batch < end; batch++)
        TRY(keep_or_replace(plan, catalog, batch));
    return 0;
}
