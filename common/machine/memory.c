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
    /* Memory that came as a DAX device is not the ordinary kind. */
    bool is_dax = hwloc_obj_get_info_by_name(node, "DAXDevice");
    return is_dax && !(subtype && text_starts_with(subtype, "DRAM")) ? MEMORY_UNKNOWN : MEMORY_DRAM;
}

static int compare_nodes(const void *a, const void *b)
{
    return ORDER_OF(((const struct memory_node *)a)->os_index,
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
                                   .labelled = object->subtype ||
                                               hwloc_obj_get_info_by_name(object, "DAXDevice"),
                                   .allowed = hwloc_bitmap_isset(allowed, object->os_index),
                                   .total_bytes = object->attr->numanode.local_memory};
        TRY(idset_add_bitmap(loader->arena, &node.local_cpus, object->cpuset));
        TRY(ARENA_PUSH(loader->arena, machine->nodes, machine->node_count, node));
    }
    qsort(machine->nodes, machine->node_count, sizeof *machine->nodes, compare_nodes);
    return 0;
}

/* The first M domain among the CPUs that lie below an object and have a local node. */
static unsigned first_node_below(const struct cw_machine *machine, hwloc_obj_t object)
{
    unsigned first = NO_DOMAIN;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct machine_cpu *cpu = &machine->cpus[i];
        if (cpu->node < first && hwloc_bitmap_isset(object->cpuset, cpu->os_index) &&
            idset_has(&machine->nodes[cpu->node].local_cpus, cpu->os_index))
            first = cpu->node;
    }
    return first;
}

/*
 * A file may lack the node of some CPUs, because it had no memory or was outside the cpuset.
 * They join the node of their nearest neighbours in the tree.
 */
static void adopt_cpus_without_a_node(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    for (size_t i = 0; i < machine->cpu_count && machine->node_count; i++) {
        unsigned node = machine->cpus[i].node;
        for (hwloc_obj_t above = loader->threads[i]; above && node == NO_DOMAIN;
             above = above->parent)
            if (!hwloc_bitmap_iszero(above->nodeset))
                node = first_node_below(machine, above);
        machine->cpus[i].node = node == NO_DOMAIN ? 0 : node;
    }
}

/* Whether a node is the first memory of some CPU: its own, or beside its own that is empty. */
static bool is_first_memory(const struct cw_machine *machine, const struct memory_node *node)
{
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct memory_node *own = &machine->nodes[machine->cpus[i].node];
        if (own == node ||
            (!own->total_bytes && idset_has(&node->local_cpus, machine->cpus[i].os_index)))
            return true;
    }
    return false;
}

/*
 * Older kernels and versions of hwloc label no memory, so further memory without a label can be
 * of any kind. On a Xeon Max it is the HBM, of which a socket has 64 GiB.
 */
static void judge_further_memory(struct cw_machine *machine)
{
    const char *brand = machine->identity.brand;
    bool is_xeon_max = strstr(brand, "Xeon") && strstr(brand, " Max ");
    for (size_t i = 0; i < machine->node_count; i++) {
        struct memory_node *node = &machine->nodes[i];
        if (!node->total_bytes)
            continue;
        if (node->kind == MEMORY_DRAM && !node->labelled && !is_first_memory(machine, node))
            node->kind = MEMORY_UNKNOWN;
        bool is_open = node->kind == MEMORY_UNKNOWN || node->kind == MEMORY_SPM;
        /* Memory without CPUs is also what a node looks like whose CPUs are all offline. */
        if (is_xeon_max && is_open && node->total_bytes <= 64ULL << 30 &&
            (node->labelled || !idset_count(&machine->offline)))
            node->kind = MEMORY_HBM;
    }
}

static int copy_distances(struct machine_loader *loader, const struct hwloc_distances_s *matrix)
{
    const struct cw_machine *machine = loader->machine;
    size_t count = machine->node_count;
    size_t *numbers = ARENA_NEW(loader->arena, size_t, count);
    unsigned *distances = ARENA_NEW(loader->arena, unsigned, (count * count));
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
    TRY(assign_nodes(loader->machine));
    adopt_cpus_without_a_node(loader);
    judge_further_memory(loader->machine);
    return read_distances(loader);
}
