#include "machine/numbering.h"

#include <stdlib.h>

#include "support/error.h"

static int compare_os_indexes(const void *a, const void *b)
{
    return ORDER_OF((*(const struct machine_cpu *const *)a)->os_index,
                    (*(const struct machine_cpu *const *)b)->os_index);
}

/* In compact order a socket's, a die's and a core's threads each stand together. */
static struct machine_cpu cpu_after(const struct machine_cpu *previous,
                                    const struct found_cpu *before, const struct found_cpu *found)
{
    struct machine_cpu cpu = *previous;
    bool new_socket = found->package_key != before->package_key;
    bool new_die = new_socket || found->die_key != before->die_key;
    bool new_core = found->core_key == NO_OBJECT || found->core_key != before->core_key;
    cpu.socket += new_socket;
    cpu.die += new_die;
    cpu.core += new_core;
    cpu.thread = new_core ? 0 : cpu.thread + 1;
    return cpu;
}

/* Gives how many there are. A cache's CPUs may stand apart if it spans sockets. */
static unsigned number_last_levels(struct cw_machine *machine, const struct found_cpu *found)
{
    unsigned count = 0;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        struct machine_cpu *lowest = (struct machine_cpu *)machine_cpu(machine, found[i].cache_key);
        if (!lowest)
            continue;
        if (lowest->cache == NO_DOMAIN)
            lowest->cache = count++;
        machine->cpus[i].cache = lowest->cache;
    }
    return count;
}

/*
 * The kernel hides a socket whose CPUs are all offline, which leaves a gap in the socket ids. We
 * keep that gap so that S1 stays S1, and assume as many dies and caches there as elsewhere. Ids
 * may also be sparse for no such reason, so a gap is kept only if the hidden CPUs can fill it.
 */
static void keep_numbers_of_hidden_sockets(struct cw_machine *machine,
                                           const struct found_cpu *found, unsigned cache_count)
{
    const struct machine_cpu *last = &machine->cpus[machine->cpu_count - 1];
    size_t shown = last->socket + 1, ids = (size_t)found[machine->cpu_count - 1].package_id + 1;
    size_t hidden_cpus = idset_count(&machine->offline) + idset_count(&machine->reserved);
    if (ids <= shown || (ids - shown) * machine->cpu_count > hidden_cpus * shown)
        return;
    unsigned dies_each = (last->die + 1) / (unsigned)shown;
    unsigned caches_each = cache_count / (unsigned)shown;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        struct machine_cpu *cpu = &machine->cpus[i];
        unsigned id = found[i].package_id, hidden = id > cpu->socket ? id - cpu->socket : 0;
        cpu->socket += hidden;
        cpu->die += hidden * dies_each;
        if (cpu->cache != NO_DOMAIN)
            cpu->cache += hidden * caches_each;
    }
}

int number_cpus(struct cw_machine *machine, const struct found_cpu *found, size_t count)
{
    static const struct machine_cpu first = {
        .cache = NO_DOMAIN, .node = NO_DOMAIN, .kind = NO_DOMAIN};
    machine->cpu_count = count;
    machine->cpus = ARENA_NEW(&machine->arena, struct machine_cpu, count);
    machine->cpus_by_os_index = ARENA_NEW(&machine->arena, const struct machine_cpu *, count);
    if (!machine->cpus || !machine->cpus_by_os_index)
        return error_no_memory();
    for (size_t i = 0; i < count; i++) {
        struct machine_cpu *cpu = &machine->cpus[i];
        *cpu = i ? cpu_after(cpu - 1, &found[i - 1], &found[i]) : first;
        cpu->os_index = found[i].os_index;
        cpu->allowed = idset_has(&machine->allowed, cpu->os_index);
        machine->cpus_by_os_index[i] = cpu;
        machine->core_count = cpu->core + 1;
        if (cpu->thread >= machine->threads_per_core)
            machine->threads_per_core = cpu->thread + 1;
    }
    qsort(machine->cpus_by_os_index, count, sizeof *machine->cpus_by_os_index, compare_os_indexes);
    keep_numbers_of_hidden_sockets(machine, found, number_last_levels(machine, found));
    return 0;
}

/* A CPU goes to the node with the fewest CPUs among those local to it, then the lowest id. */
int assign_nodes(struct cw_machine *machine)
{
    size_t *widths = ARENA_NEW(&machine->arena, size_t, machine->node_count);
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
