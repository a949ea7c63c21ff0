/* GPUs, other accelerators, network cards and disks, with the CPUs nearest each. */
#include <stdlib.h>
#include <string.h>

#include "machine/loader.h"
#include "support/error.h"
#include "support/text.h"

enum { CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12, SUBCLASS_3D = 0x0302 };
enum { AMD_SERVER_CONSOLE = 0x515e /* ES1000 */ };

static const struct pci_vendor {
    const char *name;
    unsigned id;
    bool makes_gpus; /* the display adapters of others are a server's console */
} vendors[] = {
    {"NVIDIA", VENDOR_NVIDIA, true}, {"AMD", VENDOR_AMD, true},   {"Intel", VENDOR_INTEL, true},
    {"Mellanox", 0x15b3, false},     {"Broadcom", 0x14e4, false}, {"Cray", 0x17db, false},
    {"Amazon", 0x1d0f, false},       {"Samsung", 0x144d, false},  {"virtio", 0x1af4, false},
    {"Xilinx", 0x10ee, false},       {"Habana", 0x1da3, false},
};

static const struct pci_vendor *vendor_of(hwloc_obj_t pci)
{
    static const struct pci_vendor unknown = {.name = "PCI"};
    for (size_t i = 0; i < LENGTH(vendors); i++)
        if (vendors[i].id == pci->attr->pcidev.vendor_id)
            return &vendors[i];
    return &unknown;
}

static bool is_gpu(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *device = &pci->attr->pcidev;
    unsigned class = device->class_id >> 8;
    /* AMD's Instinct GPUs have this class. Intel's devices of it are FPGAs and neural engines. */
    if (class == CLASS_ACCELERATOR)
        return vendor_of(pci)->makes_gpus && device->vendor_id != VENDOR_INTEL;
    if (device->vendor_id == VENDOR_AMD && device->device_id == AMD_SERVER_CONSOLE)
        return false;
    return device->class_id == SUBCLASS_3D ||
           (vendor_of(pci)->makes_gpus && class == CLASS_DISPLAY);
}

static const char *description_of(struct arena *arena, hwloc_obj_t object, hwloc_obj_t pci)
{
    const char *model = hwloc_obj_get_info_by_name(object, "Model");
    if (!model && pci)
        model = hwloc_obj_get_info_by_name(pci, "PCIDevice");
    if (model || !pci)
        return text_printable(arena, model ? model : "");
    return arena_printf(arena, "%s %04x:%04x", vendor_of(pci)->name, pci->attr->pcidev.vendor_id,
                        pci->attr->pcidev.device_id);
}

static const char *address_of(struct arena *arena, hwloc_obj_t pci)
{
    if (!pci)
        return "";
    const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
    return arena_printf(arena, "%04x:%02x:%02x.%x", at->domain, at->bus, at->dev, at->func);
}

static int add_device(struct machine_loader *loader, enum device_kind kind, hwloc_obj_t object)
{
    struct cw_machine *machine = loader->machine;
    struct device *device = ARENA_APPEND(loader->arena, machine->devices, machine->device_count);
    if (!device)
        return error_no_memory();
    hwloc_obj_t pci = object;
    while (pci && pci->type != HWLOC_OBJ_PCI_DEVICE)
        pci = pci->parent;
    const char *kibibytes = hwloc_obj_get_info_by_name(object, "Size");
    *device = (struct device){
        .kind = kind,
        .name = text_printable(loader->arena, object->name ? object->name : ""),
        .pci_address = address_of(loader->arena, pci),
        .description = description_of(loader->arena, object, pci),
        .bytes = kibibytes ? strtoull(kibibytes, NULL, 10) << 10 : 0,
        .vendor = pci ? pci->attr->pcidev.vendor_id : 0,
    };
    if (!device->name || !device->pci_address || !device->description)
        return error_no_memory();
    return idset_add_bitmap(loader->arena, &device->local_cpus,
                            hwloc_get_non_io_ancestor_obj(loader->topology, object)->cpuset);
}

static int compare_devices(const void *left, const void *right)
{
    const struct device *a = left, *b = right;
    int order = ORDER_OF(a->kind, b->kind);
    if (!order)
        order = ORDER_OF(strlen(a->pci_address), strlen(b->pci_address));
    if (!order)
        order = strcmp(a->pci_address, b->pci_address);
    return order ? order : strverscmp(a->name, b->name);
}

int read_devices(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(loader->topology, pci));)
        if (is_gpu(pci))
            TRY(add_device(loader, DEVICE_GPU, pci));
        else if (pci->attr->pcidev.class_id >> 8 == CLASS_ACCELERATOR)
            TRY(add_device(loader, DEVICE_ACCELERATOR, pci));
    size_t domain_count = machine->device_count;
    for (hwloc_obj_t named = NULL; (named = hwloc_get_next_osdev(loader->topology, named));) {
        hwloc_obj_osdev_type_t type = named->attr->osdev.type;
        if (type == HWLOC_OBJ_OSDEV_NETWORK || type == HWLOC_OBJ_OSDEV_OPENFABRICS)
            TRY(add_device(loader, DEVICE_NETWORK, named));
        else if (type == HWLOC_OBJ_OSDEV_BLOCK)
            TRY(add_device(loader, DEVICE_DISK, named));
    }
    if (machine->device_count)
        qsort(machine->devices, machine->device_count, sizeof *machine->devices, compare_devices);
    for (size_t i = 0; i < domain_count; i++)
        if (!(machine->devices[i].name = arena_printf(loader->arena, "G%zu", i)))
            return error_no_memory();
    return 0;
}
