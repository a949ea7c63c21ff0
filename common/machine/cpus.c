/* The hardware threads: their order, their cores, dies and sockets, and which are allowed. */
#include <stdlib.h>

#include "machine/loader.h"
#include "support/error.h"

int idset_add_bitmap(struct arena *arena, struct idset *set, hwloc_const_bitmap_t bitmap)
{
    for (int id = hwloc_bitmap_first(bitmap); id >= 0; id = hwloc_bitmap_next(bitmap, id))
        TRY(idset_add(arena, set, (unsigned)id));
    return 0;
}

static hwloc_obj_t ancestor_or(hwloc_obj_t object, hwloc_obj_type_t type, hwloc_obj_t otherwise)
{
    while (object && object->type != type)
        object = object->parent;
    return object ? object : otherwise;
}

static hwloc_obj_t socket_of(hwloc_obj_t thread)
{
    while (thread->parent && thread->type != HWLOC_OBJ_PACKAGE)
        thread = thread->parent;
    return thread;
}

static int compare_compactly(const void *left, const void *right)
{
    hwloc_obj_t a = *(const hwloc_obj_t *)left, b = *(const hwloc_obj_t *)right;
    int order = order_of(socket_of(a)->os_index, socket_of(b)->os_index);
    return order ? order : order_of(a->logical_index, b->logical_index);
}

static int compare_os_indexes(const void *a, const void *b)
{
    return order_of((*(const struct machine_cpu *const *)a)->os_index,
                    (*(const struct machine_cpu *const *)b)->os_index);
}

/* In compact order a socket's, a die's and a core's threads each stand together. */
static struct machine_cpu cpu_after(const struct machine_cpu *previous, hwloc_obj_t before,
                                    hwloc_obj_t thread)
{
    struct machine_cpu cpu = *previous;
    bool new_socket = socket_of(thread) != socket_of(before);
    bool new_die = new_socket || ancestor_or(thread, HWLOC_OBJ_DIE, NULL) !=
                                     ancestor_or(before, HWLOC_OBJ_DIE, NULL);
    bool new_core =
        ancestor_or(thread, HWLOC_OBJ_CORE, thread) != ancestor_or(before, HWLOC_OBJ_CORE, before);
    cpu.socket += new_socket;
    cpu.die += new_die;
    cpu.core += new_core;
    cpu.thread = new_core ? 0 : cpu.thread + 1;
    return cpu;
}

static int number_cpus(struct machine_loader *loader)
{
    static const struct machine_cpu first = {
        .cache = NO_DOMAIN, .node = NO_DOMAIN, .kind = NO_DOMAIN};
    struct cw_machine *machine = loader->machine;
    hwloc_obj_t *threads = loader->threads;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        struct machine_cpu *cpu = &machine->cpus[i];
        *cpu = i ? cpu_after(cpu - 1, threads[i - 1], threads[i]) : first;
        cpu->os_index = threads[i]->os_index;
        if (idset_has(&machine->online, cpu->os_index))
            return error_set(EINVAL, "the machine has two CPUs numbered %u", cpu->os_index);
        TRY(idset_add(loader->arena, &machine->online, cpu->os_index));
        machine->cpus_by_os_index[i] = cpu;
        machine->core_count = cpu->core + 1;
        if (cpu->thread >= machine->threads_per_core)
            machine->threads_per_core = cpu->thread + 1;
    }
    qsort(machine->cpus_by_os_index, machine->cpu_count, sizeof *machine->cpus_by_os_index,
          compare_os_indexes);
    return 0;
}

static int mark_allowed(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    hwloc_const_cpuset_t cpuset = hwloc_topology_get_allowed_cpuset(loader->topology);
    bool masked = machine->live && !(loader->flags & MACHINE_WHOLE_CPUSET);
    struct idset mask = {0};
    if (masked)
        TRY(idset_add_affinity(loader->arena, &mask, 0));
    for (size_t i = 0; i < machine->cpu_count; i++) {
        struct machine_cpu *cpu = &machine->cpus[i];
        cpu->allowed = hwloc_bitmap_isset(cpuset, cpu->os_index) &&
                       (!masked || idset_has(&mask, cpu->os_index));
        if (cpu->allowed)
            TRY(idset_add(loader->arena, &machine->allowed, cpu->os_index));
    }
    return 0;
}

static int find_offline(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    struct idset present = {0};
    TRY(idset_add_bitmap(loader->arena, &present,
                         hwloc_topology_get_complete_cpuset(loader->topology)));
    IDSET_FOR_EACH (cpu, &present)
        if (!idset_has(&machine->online, (unsigned)cpu))
            TRY(idset_add(loader->arena, &machine->offline, (unsigned)cpu));
    return 0;
}

/*
 * The kernel hides a socket whose CPUs are all offline, which leaves a gap in the socket ids. We
 * keep that gap so that S1 stays S1. Ids may also be sparse for no such reason, so a gap is kept
 * only if there are enough offline CPUs to fill it.
 */
static void keep_numbers_of_offline_sockets(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    size_t last = machine->cpu_count - 1, shown = machine->cpus[last].socket + 1;
    size_t ids = (size_t)socket_of(loader->threads[last])->os_index + 1;
    if (ids <= shown || (ids - shown) * machine->cpu_count > idset_count(&machine->offline) * shown)
        return;
    size_t dies_each = (machine->cpus[last].die + 1) / shown;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        struct machine_cpu *cpu = &machine->cpus[i];
        unsigned id = socket_of(loader->threads[i])->os_index;
        unsigned hidden = id > cpu->socket ? id - cpu->socket : 0;
        cpu->socket += hidden;
        cpu->die += hidden * (unsigned)dies_each;
    }
}

int read_cpus(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    int count = hwloc_get_nbobjs_by_type(loader->topology, HWLOC_OBJ_PU);
    if (count < 1 || count > MACHINE_CPU_LIMIT)
        return error_set(E2BIG, "the machine has %d CPUs; from 1 to %d are supported", count,
                         MACHINE_CPU_LIMIT);
    machine->cpu_count = (size_t)count;
    loader->threads = ARENA_NEW(loader->arena, hwloc_obj_t, machine->cpu_count);
    machine->cpus = ARENA_NEW(loader->arena, struct machine_cpu, machine->cpu_count);
    machine->cpus_by_os_index =
        ARENA_NEW(loader->arena, const struct machine_cpu *, machine->cpu_count);
    if (!loader->threads || !machine->cpus || !machine->cpus_by_os_index)
        return error_no_memory();
    for (unsigned i = 0; i < machine->cpu_count; i++)
        loader->threads[i] = hwloc_get_obj_by_type(loader->topology, HWLOC_OBJ_PU, i);
    qsort(loader->threads, machine->cpu_count, sizeof *loader->threads, compare_compactly);
    TRY(number_cpus(loader));
    TRY(mark_allowed(loader));
    TRY(find_offline(loader));
    keep_numbers_of_offline_sockets(loader);
    return 0;
}
