#include "sources/nvidia.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The little of NVML's interface that we use. A call gives 0 or one of these. */
enum { NVML_NOT_SUPPORTED = 3, NVML_NO_PERMISSION = 4, NVML_NOT_FOUND = 6, NVML_BLOCKED = 17 };
enum { NVML_TEMPERATURE_OF_DIE = 0, NVML_CLOCK_OF_CORES = 1, NVML_TEXT_SIZE = 96 };

/* The energy advances every 0.1 s at worst. This holds a step, and allows intervals of 0.2 s. */
enum { SHORTEST_ENERGY_NS = 150000000 };

struct nvml_utilisation {
    unsigned gpu, memory;
};

struct nvml_memory {
    unsigned long long total, free, used;
};

/* Since driver 510. Like nvidia-smi, it does not count what the driver reserves as used. */
struct nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

static struct {
    int (*start)(void);
    const char *(*explain)(int error);
    int (*by_address)(const char *address, void **device);
    int (*uuid)(void *device, char *text, unsigned size);
    int (*name)(void *device, char *text, unsigned size);
    int (*utilisation)(void *device, struct nvml_utilisation *rates);
    int (*memory)(void *device, struct nvml_memory *memory);
    int (*milliwatts)(void *device, unsigned *power);
    int (*celsius)(void *device, int sensor, unsigned *temperature);
    int (*megahertz)(void *device, int clock, unsigned *frequency);
    /* Older drivers lack the rest. */
    int (*memory_v2)(void *device, struct nvml_memory_v2 *memory);
    int (*millijoules)(void *device, unsigned long long *energy);
    int (*most_slices)(void *device, unsigned *count);
    int (*slice)(void *device, unsigned index, void **slice);
    int (*slice_id)(void *slice, unsigned *id);
    bool is_loaded;
    int start_error;
} nvml;

static void load_library(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return;
    nvml.is_loaded = (nvml.start = dlsym(library, "nvmlInit_v2")) &&
                     (nvml.explain = dlsym(library, "nvmlErrorString")) &&
                     (nvml.by_address = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2")) &&
                     (nvml.uuid = dlsym(library, "nvmlDeviceGetUUID")) &&
                     (nvml.name = dlsym(library, "nvmlDeviceGetName")) &&
                     (nvml.utilisation = dlsym(library, "nvmlDeviceGetUtilizationRates")) &&
                     (nvml.memory = dlsym(library, "nvmlDeviceGetMemoryInfo")) &&
                     (nvml.milliwatts = dlsym(library, "nvmlDeviceGetPowerUsage")) &&
                     (nvml.megahertz = dlsym(library, "nvmlDeviceGetClockInfo"));
    nvml.celsius = dlsym(library, "nvmlDeviceGetTemperature");
    nvml.memory_v2 = dlsym(library, "nvmlDeviceGetMemoryInfo_v2");
    nvml.millijoules = dlsym(library, "nvmlDeviceGetTotalEnergyConsumption");
    nvml.most_slices = dlsym(library, "nvmlDeviceGetMaxMigDeviceCount");
    nvml.slice = dlsym(library, "nvmlDeviceGetMigDeviceHandleByIndex");
    nvml.slice_id = dlsym(library, "nvmlDeviceGetGpuInstanceId");
    if (!nvml.is_loaded)
        return;
    /* A thread that the library starts must not take the signals that we pass on to the program. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    nvml.start_error = nvml.start();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int explain(struct arena *arena, int error, struct gap *gap)
{
    *gap = (struct gap){
        error == NVML_NO_PERMISSION ? CW_STATUS_DENIED : CW_STATUS_UNSUPPORTED,
        arena_printf(arena, "NVIDIA's management library says '%s'", nvml.explain(error)),
        "Get nvidia-smi to work here first."};
    return gap->reason ? 0 : error_no_memory();
}

static int add_gpu(struct arena *arena, struct gpu_list *list, struct gpu gpu)
{
    char uuid[NVML_TEXT_SIZE];
    gpu.uuid = arena_strdup(arena, nvml.uuid(gpu.handle, uuid, sizeof uuid) ? "" : uuid);
    return gpu.uuid ? ARENA_PUSH(arena, list->items, list->count, gpu) : error_no_memory();
}

/* A GPU that has failed keeps its place, and takes nothing from the others. */
static int add_with_slices(struct arena *arena, struct gpu_list *list, struct gpu gpu)
{
    int error = nvml.by_address(gpu.device->pci_address, &gpu.handle);
    /* One that a device cgroup or a container hides gives one of these. */
    if (error == NVML_NOT_FOUND || error == NVML_NO_PERMISSION || error == NVML_BLOCKED)
        return 0;
    if (error) {
        TRY(explain(arena, error, &gpu.gap));
        return ARENA_PUSH(arena, list->items, list->count, gpu);
    }
    TRY(add_gpu(arena, list, gpu));
    unsigned count;
    if (!nvml.most_slices || !nvml.slice || !nvml.slice_id || nvml.most_slices(gpu.handle, &count))
        return 0;
    for (unsigned i = 0; i < count; i++) {
        struct gpu slice = {gpu.device, .is_slice = true};
        if (!nvml.slice(gpu.handle, i, &slice.handle) && !nvml.slice_id(slice.handle, &slice.slice))
            TRY(add_gpu(arena, list, slice));
    }
    return 0;
}

/*
 * Why CUDA's indexes may not be the places in the list; zeroed if they are. By default it numbers
 * the fastest first, which NVML cannot tell, and equal ones by address. It may skip a failed GPU.
 */
static struct gap doubt_about_indexes(const struct gpu_list *list)
{
    static const struct gap unlike = {
        CW_STATUS_UNSUPPORTED,
        "the GPUs are of different models, so only CUDA knows which its indexes mean",
        "Set CUDA_DEVICE_ORDER=PCI_BUS_ID, or give UUIDs in CUDA_VISIBLE_DEVICES."};
    const char *order = getenv("CUDA_DEVICE_ORDER");
    char first[NVML_TEXT_SIZE] = "", name[NVML_TEXT_SIZE] = "";
    bool differ = false;
    for (const struct gpu *gpu = list->items; gpu < list->items + list->count; gpu++) {
        if (gpu->gap.status)
            return gpu->gap;
        if (!gpu->is_slice)
            nvml.name(gpu->handle, *first ? name : first, NVML_TEXT_SIZE);
        differ |= *name && strcmp(first, name) != 0;
    }
    return differ && !(order && strcmp(order, "PCI_BUS_ID") == 0) ? unlike : (struct gap){0};
}

int nvidia_list(struct arena *arena, const struct cw_machine *machine, struct gpu_list *list)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    *list = (struct gpu_list){0};
    if (visible && !*visible)
        return 0;
    pthread_once(&once, load_library);
    if (!nvml.is_loaded) {
        list->gap = (struct gap){CW_STATUS_UNSUPPORTED, "libnvidia-ml.so.1 cannot be loaded",
                                 "Install NVIDIA's driver, or start the container with its GPUs."};
        return 0;
    }
    if (nvml.start_error)
        return explain(arena, nvml.start_error, &list->gap);
    for (const struct device *it = machine->devices; it < machine->devices + machine->device_count;
         it++)
        if (it->kind == DEVICE_GPU && it->vendor == VENDOR_NVIDIA)
            TRY(add_with_slices(arena, list, (struct gpu){it, .uuid = ""}));
    const struct gpu_list all = *list;
    int by_index = gpu_list_narrow(arena, list, visible);
    if (by_index > 0 && list->count && list->count != all.count)
        list->gap = doubt_about_indexes(&all);
    return by_index < 0 ? by_index : 0;
}

void nvidia_choose(const struct gpu *gpu, struct sensor *sensor)
{
    uint64_t value;
    sensor->reader = READER_NVML;
    sensor->device = gpu->handle;
    sensor->factor = sensor->id == SENSOR_GPU_MEMORY ? 1.0 / GPU_MEMORY_GRAIN : 1000;
    /* Only the memory is a slice's own. */
    if (gpu->is_slice && sensor->id != SENSOR_GPU_MEMORY && sensor->id != SENSOR_GPU_PEAK_MEMORY)
        nvml.by_address(gpu->device->pci_address, &sensor->device);
    /* Before Volta there is no energy counter. */
    if (sensor->id == SENSOR_GPU_ENERGY && nvidia_read(sensor, &value) == -ENOTSUP)
        sensor->form = FORM_RATE;
    sensor->shortest_ns = sensor->form == FORM_TOTAL ? SHORTEST_ENERGY_NS : 0;
}

static int ask_memory(void *device, unsigned long long *used)
{
    struct nvml_memory_v2 newer = {.version = sizeof newer | 2U << 24};
    struct nvml_memory older = {0};
    int error = nvml.memory_v2 ? nvml.memory_v2(device, &newer) : nvml.memory(device, &older);
    *used = newer.used + older.used;
    return error;
}

int nvidia_read(const struct sensor *sensor, uint64_t *value)
{
    void *device = sensor->device;
    struct nvml_utilisation rates = {0};
    unsigned long long wide = 0;
    unsigned narrow = 0;
    int error = NVML_NOT_SUPPORTED;
    if (sensor->id == SENSOR_GPU_UTILISATION)
        error = nvml.utilisation(device, &rates);
    else if (sensor->id == SENSOR_GPU_MEMORY || sensor->id == SENSOR_GPU_PEAK_MEMORY)
        error = ask_memory(device, &wide);
    else if (sensor->id == SENSOR_GPU_TEMPERATURE && nvml.celsius)
        error = nvml.celsius(device, NVML_TEMPERATURE_OF_DIE, &narrow);
    else if (sensor->id == SENSOR_GPU_FREQUENCY)
        error = nvml.megahertz(device, NVML_CLOCK_OF_CORES, &narrow);
    else if (sensor->form == FORM_RATE)
        error = nvml.milliwatts(device, &narrow);
    else if (sensor->form == FORM_TOTAL && nvml.millijoules)
        error = nvml.millijoules(device, &wide);
    *value = wide + narrow + rates.gpu;
    return error == NVML_NOT_SUPPORTED   ? -ENOTSUP
           : error == NVML_NO_PERMISSION ? -EACCES
           : error                       ? -EIO
                                         : 0;
}
