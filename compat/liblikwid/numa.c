/* The NUMA nodes in LIKWID's structs, and the calls that place and sweep memory on them. */
#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer.h"
#include "likwid.h"
#include "placement/memory.h"
#include "placement/sweep.h"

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

int likwid_getNumberOfNodes(void)
{
    return (int)get_numaTopology()->numberOfNodes;
}

static int add_node(struct arena *arena, struct idset *nodes, int number)
{
    const NumaTopology *all = get_numaTopology();
    if ((unsigned)number >= all->numberOfNodes)
        return error_set(EINVAL, "there is no NUMA domain %d", number);
    return idset_add(arena, nodes, all->nodes[number].id);
}

static int add_nodes_of(struct arena *arena, struct idset *nodes, const int *cpus, int count)
{
    for (int i = 0; i < count; i++) {
        const struct machine_cpu *place;
        TRY(layer_cpu(cpus[i], &place));
        TRY(add_node(arena, nodes, (int)place->node));
    }
    return 0;
}

static int interleave(const struct idset *nodes)
{
    return memory_apply(MEMORY_POLICY_INTERLEAVE, nodes);
}

static int bind_all(const struct idset *nodes)
{
    return memory_apply(MEMORY_POLICY_BIND, nodes);
}

static void with_nodes_of(const int *cpus, int count, const char *action,
                          int (*act)(const struct idset *nodes))
{
    LOCK_LAYER();
    struct arena arena = {0};
    struct idset nodes = {0};
    int status = add_nodes_of(&arena, &nodes, cpus, count);
    reported(action, status < 0 ? status : act(&nodes));
    arena_release(&arena);
}

void numa_setInterleaved(const int *cpus, int count)
{
    with_nodes_of(cpus, count, "interleave memory", interleave);
}

void numa_setMembind(const int *cpus, int count)
{
    with_nodes_of(cpus, count, "bind memory", bind_all);
}

void memsweep_threadGroup(const int *cpus, int count)
{
    with_nodes_of(cpus, count, "sweep memory", sweep_nodes);
}

void memsweep_domain(int domain)
{
    struct arena arena = {0};
    struct idset node = {0};
    int status = add_node(&arena, &node, domain);
    reported("sweep memory", status < 0 ? status : sweep_nodes(&node));
    arena_release(&arena);
}

void numa_membind(void *start, size_t bytes, int domain)
{
    struct arena arena = {0};
    struct idset node = {0};
    int status = add_node(&arena, &node, domain);
    if (status >= 0 && syscall(SYS_mbind, start, bytes, MPOL_BIND, node.words,
                               node.word_count * sizeof *node.words * CHAR_BIT + 1, 0) < 0)
        status = error_from_errno("the kernel refuses the range at %p", start);
    reported("bind memory", status);
    arena_release(&arena);
}
