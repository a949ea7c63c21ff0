#include "sources/amd_gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/hwmon.h"
#include "support/file.h"
#include "support/text.h"

#define NODES_FOLDER "/sys/class/kfd/kfd/topology/nodes"

enum { MOST_PROPERTY_BYTES = 1 << 20 };

/* With a NULL place, all of them. */
static int add_gpus_at(struct arena *arena, const struct cw_machine *machine, const char *place,
                       const char *uuid, struct gpu_list *list)
{
    for (const struct device *it = machine->devices; it < machine->devices + machine->device_count;
         it++)
        if (it->kind == DEVICE_GPU && it->vendor == VENDOR_AMD &&
            (!place || text_starts_with(it->pci_address, place)))
            TRY(ARENA_PUSH(arena, list->items, list->count, {it, .uuid = uuid}));
    return 0;
}

/*
 * ROCm numbers GPUs in the order of these nodes, which need not be that of their addresses. A node
 * cannot be read if the device cgroup forbids its GPU. Each partition of a GPU is a node, with its
 * number in place of the PCI function.
 */
static int add_node(struct arena *arena, const struct cw_machine *machine, const char *node,
                    struct gpu_list *list)
{
    const char *path = arena_printf(arena, NODES_FOLDER "/%s/properties", node);
    char *text, place[32];
    if (!path)
        return error_no_memory();
    if (file_read_text(arena, path, MOST_PROPERTY_BYTES, &text) < 0 ||
        !text_number_after(text, "\nsimd_count "))
        return 0;
    unsigned location = (unsigned)text_number_after(text, "\nlocation_id ");
    snprintf(place, sizeof place, "%04x:%02x:%02x.", (unsigned)text_number_after(text, "\ndomain "),
             location >> 8 & 0xff, location >> 3 & 0x1f);
    const char *uuid =
        arena_printf(arena, "GPU-%016" PRIx64, text_number_after(text, "\nunique_id "));
    return uuid ? add_gpus_at(arena, machine, place, uuid, list) : error_no_memory();
}

int amd_gpu_list(struct arena *arena, const struct cw_machine *machine, struct gpu_list *list)
{
    const char **nodes, *for_hip = getenv("HIP_VISIBLE_DEVICES");
    size_t count = 0;
    *list = (struct gpu_list){0};
    if (file_list(arena, NODES_FOLDER, &nodes, &count) < 0)
        TRY(add_gpus_at(arena, machine, NULL, "", list));
    for (size_t i = 0; i < count; i++)
        TRY(add_node(arena, machine, nodes[i], list));
    /* HIP chooses among those that ROCm's runtime has left. */
    TRY(gpu_list_narrow(arena, list, getenv("ROCR_VISIBLE_DEVICES")));
    TRY(gpu_list_narrow(arena, list, for_hip ? for_hip : getenv("CUDA_VISIBLE_DEVICES")));
    return 0;
}

static bool is_mi250(struct arena *arena, const char *folder)
{
    const char *path = arena_printf(arena, "%s/device", folder);
    char id[16];
    return path && file_read_value(path, id, sizeof id) &&
           (strcmp(id, "0x7408") == 0 || strcmp(id, "0x740c") == 0);
}

int amd_gpu_choose(struct arena *arena, const struct gpu *gpu, struct sensor *sensor)
{
    static const struct {
        const char *file, *channel; /* of hwmon's channels of a kind, the first counts */
        double factor;
    } ways[] = {
        [SENSOR_GPU_UTILISATION] = {"gpu_busy_percent", NULL, 1000},
        [SENSOR_GPU_MEMORY] = {"mem_info_vram_used", NULL, 1.0 / GPU_MEMORY_GRAIN},
        [SENSOR_GPU_PEAK_MEMORY] = {"mem_info_vram_used", NULL, 1},
        [SENSOR_GPU_ENERGY] = {"hwmon", "power", 1},
        [SENSOR_GPU_TEMPERATURE] = {"hwmon", "temp", 1},
        [SENSOR_GPU_FREQUENCY] = {"hwmon", "freq", 1e-3},
    };
    const char *folder = arena_printf(arena, "/sys/bus/pci/devices/%s", gpu->device->pci_address);
    const char *path = folder ? arena_printf(arena, "%s/%s", folder, ways[sensor->id].file) : NULL;
    struct hwmon_channel *channels;
    size_t count = 0;
    if (!path)
        return error_no_memory();
    if (ways[sensor->id].channel)
        TRY(hwmon_list(arena, path, NULL, ways[sensor->id].channel, &channels, &count));
    sensor->reader = READER_FILE;
    sensor->place = count ? channels->path : path;
    sensor->factor = ways[sensor->id].factor;
    if (sensor->id != SENSOR_GPU_ENERGY)
        return AMD_OWN;
    sensor->form = FORM_RATE;
    long long microwatts;
    if (!is_mi250(arena, folder))
        return AMD_OWN;
    return file_read_integer(sensor->place, &microwatts) && microwatts ? AMD_OF_PAIR : AMD_AT_OTHER;
}
