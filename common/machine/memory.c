/* The NUMA nodes: their kinds, their distances, and the one that each CPU belongs to. */
#include <stdlib.h>
#include <string.h>

#include "machine/loader.h"
#include "support/error.h"
#include "support/text.h"

static enum memory_kind kind_of(hwloc_obj_t node)
{
    static const struct {
        const char *subtype;
        enum memory_kind kind;
    } kinds[] = {
        {"HBM", MEMORY_HBM}, {"MCDRAM", MEMORY_HBM}, {"NVM", MEMORY_NVM},
        {"CXL", MEMORY_CXL}, {"GPU", MEMORY_GPU},    {"SPM", MEMORY_SPM},
    };
    /* Before 2.10, hwloc shows CXL memory only in the path of its DAX device. */
    const char *parent = hwloc_obj_get_info_by_name(node, "DAXParent");
    if (parent && strstr(parent, "ACPI0017"))
        return MEMORY_CXL;
    const char *subtype =
        node->subtype ? node->subtype : hwloc_obj_get_info_by_name(node, "DAXType");
    for (size_t i = 0; subtype && i < LENGTH(kinds); i++)
        if (text_starts_with(subtype, kinds[i].subtype))
            return kinds[i].kind;
    return MEMORY_DRAM;
}

static int compare_nodes(const void *a, const void *b)
{
    return order_of(((const struct memory_node *)a)->os_index,
                    ((const struct memory_node *)b)->os_index);
}

static int read_nodes(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    hwloc_const_nodeset_t allowed = hwloc_topology_get_allowed_nodeset(loader->topology);
    for (hwloc_obj_t object = hwloc_get_obj_by_type(loader->topology, HWLOC_OBJ_NUMANODE, 0);
         object; object = object->next_cousin) {
        struct memory_node node = {.os_index = object->os_index,
                                   .kind = kind_of(object),
                                   .allowed = hwloc_bitmap_isset(allowed, object->os_index),
                                   .total_bytes = object->attr->numanode.local_memory};
        TRY(idset_add_bitmap(loader->arena, &node.local_cpus, object->cpuset));
        TRY(ARENA_PUSH(loader->arena, machine->nodes, machine->node_count, node));
    }
    qsort(machine->nodes, machine->node_count, sizeof *machine->nodes, compare_nodes);
    return 0;
}

/* A CPU goes to the node with the fewest CPUs among those local to it, then the lowest id. */
static int assign_cpus(struct machine_loader *loader)
{
    const struct cw_machine *machine = loader->machine;
    size_t *widths = ARENA_NEW(loader->arena, size_t, machine->node_count);
    if (!widths)
        return error_no_memory();
    for (unsigned i = 0; i < machine->node_count; i++) {
        widths[i] = idset_count(&machine->nodes[i].local_cpus);
        IDSET_FOR_EACH (id, &machine->nodes[i].local_cpus) {
            struct machine_cpu *cpu = (struct machine_cpu *)machine_cpu(machine, (unsigned)id);
            if (cpu && (cpu->node == NO_DOMAIN || widths[i] < widths[cpu->node]))
                cpu->node = i;
        }
    }
    return 0;
}

static int copy_distances(struct machine_loader *loader, const struct hwloc_distances_s *matrix)
{
    const struct cw_machine *machine = loader->machine;
    size_t count = machine->node_count;
    size_t *numbers = ARENA_NEW(loader->arena, size_t, count);
    unsigned *distances = ARENA_NEW(loader->arena, unsigned, count *count);
    if (!numbers || !distances)
        return error_no_memory();
    for (size_t i = 0; i < count; i++) {
        struct memory_node key = {.os_index = matrix->objs[i]->os_index};
        const struct memory_node *node =
            bsearch(&key, machine->nodes, count, sizeof key, compare_nodes);
        if (!node)
            return 0;
        numbers[i] = (size_t)(node - machine->nodes);
    }
    for (size_t from = 0; from < count; from++) {
        machine->nodes[from].distances = &distances[from * count];
        for (size_t to = 0; to < count; to++)
            distances[numbers[from] * count + numbers[to]] =
                (unsigned)matrix->values[from * count + to];
    }
    return 0;
}

static int read_distances(struct machine_loader *loader)
{
    struct hwloc_distances_s *matrix;
    unsigned found = 1;
    if (hwloc_distances_get_by_type(loader->topology, HWLOC_OBJ_NUMANODE, &found, &matrix,
                                    HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0) < 0 ||
        !found)
        return 0;
    int result = matrix->nbobjs == loader->machine->node_count ? copy_distances(loader, matrix) : 0;
    hwloc_distances_release(loader->topology, matrix);
    return result;
}

int read_memory(struct machine_loader *loader)
{
    TRY(read_nodes(loader));
    TRY(assign_cpus(loader));
    return read_distances(loader);
}
