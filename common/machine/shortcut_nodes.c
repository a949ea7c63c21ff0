#include "machine/shortcut_nodes.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/file.h"
#include "support/text.h"

#define NODE_FOLDER "/sys/devices/system/node"

enum { NODE_LIMIT = 1024, PATH_SIZE = 96 };

static const char *path_of(char *path, const struct memory_node *node, const char *name)
{
    snprintf(path, PATH_SIZE, NODE_FOLDER "/node%u/%s", node->os_index, name);
    return path;
}

static bool read_line(struct sharing *sharing, const char *path)
{
    return file_read_value(path, sharing->text, sizeof sharing->text) &&
           strlen(sharing->text) < sizeof sharing->text - 1;
}

/* hwloc takes a node to be local to all the nodes that the firmware lists as its initiators. */
static bool has_other_initiators(struct arena *arena, const struct memory_node *node)
{
    static const char *const folders[] = {"access0/initiators", "access1/initiators"};
    for (size_t i = 0; i < LENGTH(folders); i++) {
        char path[PATH_SIZE];
        const char **names;
        size_t count;
        if (access(path_of(path, node, folders[i]), F_OK) < 0)
            continue;
        if (file_list(arena, path, &names, &count) < 0)
            return true;
        for (size_t n = 0; n < count; n++)
            if (text_starts_with(names[n], "node") &&
                strtoul(names[n] + strlen("node"), NULL, 10) != node->os_index)
                return true;
    }
    return false;
}

static bool read_usable_memory(struct arena *arena, struct memory_node *node,
                               const struct idset *allowed)
{
    char path[PATH_SIZE], *text;
    if (file_read_text(arena, path_of(path, node, "meminfo"), 1 << 20, &text) < 0)
        return false;
    node->total_bytes = text_number_after(text, "MemTotal:") << 10;
    node->allowed = idset_has(allowed, node->os_index);
    return node->total_bytes && node->allowed;
}

static bool read_memory(struct cw_machine *machine, size_t cpu_nodes)
{
    unsigned long words[NODE_LIMIT / CHAR_BIT / sizeof(long)] = {0};
    if (syscall(SYS_get_mempolicy, NULL, words, NODE_LIMIT + 1UL, NULL, MPOL_F_MEMS_ALLOWED) < 0)
        return false;
    for (size_t i = 0; i < cpu_nodes; i++)
        if (idset_intersects(&machine->nodes[i].local_cpus, &machine->allowed) &&
            !read_usable_memory(&machine->arena, &machine->nodes[i],
                                &(struct idset){words, LENGTH(words)}))
            return false;
    return true;
}

static unsigned package_of(const struct sharing *sharing, const struct memory_node *node)
{
    return sharing->sharers[idset_next(&node->local_cpus, -1)].objects[SHARED_PACKAGE];
}

/*
 * hwloc groups nodes that are near each other or near the same further memory. That can change
 * the order within a package of three nodes or more, unless they are all equally far apart.
 */
static bool may_be_grouped(const struct cw_machine *machine, struct sharing *sharing,
                           const struct memory_node *node, size_t cpu_nodes)
{
    size_t in_package = 0;
    for (size_t i = 0; i < cpu_nodes; i++)
        in_package += package_of(sharing, &machine->nodes[i]) == package_of(sharing, node);
    if (in_package < 3)
        return false;
    char path[PATH_SIZE], *cursor = sharing->text;
    if (cpu_nodes < machine->node_count || !read_line(sharing, path_of(path, node, "distance")))
        return true;
    unsigned long common = 0;
    for (const struct memory_node *to = machine->nodes; to < machine->nodes + cpu_nodes; to++) {
        unsigned long distance = strtoul(cursor, &cursor, 10);
        if (to == node || package_of(sharing, to) != package_of(sharing, node))
            continue;
        if (common && distance != common)
            return true;
        common = distance;
    }
    return false;
}

static bool read_node(struct cw_machine *machine, struct sharing *sharing, unsigned id)
{
    struct memory_node *node = ARENA_APPEND(&machine->arena, machine->nodes, machine->node_count);
    if (!node)
        return false;
    node->os_index = id;
    char path[PATH_SIZE];
    return read_line(sharing, path_of(path, node, "cpulist")) &&
           sharing_add_object(sharing, SHARED_NODE, sharing->text) &&
           idset_add_text(&machine->arena, &node->local_cpus, sharing->text) == 0;
}

bool shortcut_read_nodes(struct cw_machine *machine, struct sharing *sharing, bool with_memory)
{
    struct idset ids = {0};
    if (!read_line(sharing, NODE_FOLDER "/online") ||
        idset_add_text(&machine->arena, &ids, sharing->text) < 0)
        return false;
    IDSET_FOR_EACH (id, &ids)
        if (!read_node(machine, sharing, (unsigned)id))
            return false;
    /*
     * hwloc makes a node without CPUs local to those of a neighbour, and the lower id of the two
     * then gets them. So the nodes before the first such one must hold all the CPUs.
     */
    size_t cpu_nodes = 0, cpus = 0;
    while (cpu_nodes < machine->node_count && idset_count(&machine->nodes[cpu_nodes].local_cpus))
        cpus += idset_count(&machine->nodes[cpu_nodes++].local_cpus);
    if (cpus != idset_count(&machine->online))
        return false;
    for (size_t i = 0; i < cpu_nodes; i++)
        if (has_other_initiators(&machine->arena, &machine->nodes[i]) ||
            may_be_grouped(machine, sharing, &machine->nodes[i], cpu_nodes))
            return false;
    return !with_memory || read_memory(machine, cpu_nodes);
}
