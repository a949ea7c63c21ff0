/* The NUMA nodes in LIKWID's structs. */

#include "layer.h"
#include "likwid.h"

static struct arena memory;
static NumaTopology topology;

static int describe_node(const struct cw_machine *machine, unsigned number, NumaNode *made)
{
    enum { LOCAL_DISTANCE = 10 };
    const struct memory_node *node = &machine->nodes[number];
    const struct cpu_list *cpus = &machine_domain(machine, 'M', number)->online;
    /* The kernel gives no table for a lone node. */
    const unsigned *distances =
        machine->node_count == 1 ? &(unsigned){LOCAL_DISTANCE} : node->distances;
    size_t distance_count = distances ? machine->node_count : 0;
    uint64_t free_bytes;
    machine_free_bytes(machine, node, &free_bytes);
    *made = (NumaNode){
        .id = node->os_index,
        .totalMemory = node->total_bytes >> 10,
        .freeMemory = free_bytes >> 10,
        .numberOfProcessors = (uint32_t)cpus->count,
        .processors = arena_copy(&memory, cpus->cpus, cpus->count, sizeof(uint32_t)),
        .numberOfDistances = (uint32_t)distance_count,
        .distances = arena_copy(&memory, distances, distance_count, sizeof(uint32_t)),
    };
    return made->processors && made->distances ? 0 : error_no_memory();
}

static int describe(void)
{
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    NumaNode *nodes = ARENA_NEW(&memory, NumaNode, machine->node_count);
    if (!nodes)
        return error_no_memory();
    for (unsigned i = 0; i < machine->node_count; i++)
        TRY(describe_node(machine, i, &nodes[i]));
    topology = (NumaTopology){(uint32_t)machine->node_count, nodes};
    return 0;
}

int numa_init(void)
{
    LOCK_LAYER();
    return topology.nodes ? 0 : reported("read the NUMA nodes", describe());
}

void numa_finalize(void)
{
    LOCK_LAYER();
    arena_release(&memory);
    topology = (NumaTopology){0};
}

NumaTopology_t get_numaTopology(void)
{
    numa_init();
    return &topology;
}
