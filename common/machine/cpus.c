/* The hardware threads in hwloc's tree: their order, their objects, and which are allowed. */
#include <stdlib.h>

#include "machine/loader.h"
#include "support/error.h"

int idset_add_bitmap(struct arena *arena, struct idset *set, hwloc_const_bitmap_t bitmap)
{
    for (int id = hwloc_bitmap_first(bitmap); id >= 0; id = hwloc_bitmap_next(bitmap, id))
        TRY(idset_add(arena, set, (unsigned)id));
    return 0;
}

static hwloc_obj_t ancestor(hwloc_obj_t object, hwloc_obj_type_t type)
{
    while (object && object->type != type)
        object = object->parent;
    return object;
}

/* The last level may differ from CPU to CPU: some low-power cores have no L3. */
hwloc_obj_t last_level_of(hwloc_obj_t thread)
{
    hwloc_obj_t last = NULL;
    for (hwloc_obj_t object = thread; object; object = object->parent)
        if (hwloc_obj_type_is_dcache(object->type))
            last = object;
    return last;
}

static unsigned key_of(hwloc_obj_t object)
{
    return object ? (unsigned)hwloc_bitmap_first(object->cpuset) : NO_OBJECT;
}

/* Packages go by their ids. Those with no id follow, and last the CPUs that are in no package. */
static uint64_t socket_rank(hwloc_obj_t thread)
{
    hwloc_obj_t package = ancestor(thread, HWLOC_OBJ_PACKAGE);
    return package ? package->os_index : UINT64_MAX;
}

static int compare_compactly(const void *left, const void *right)
{
    hwloc_obj_t a = *(const hwloc_obj_t *)left, b = *(const hwloc_obj_t *)right;
    int order = ORDER_OF(socket_rank(a), socket_rank(b));
    return order ? order : ORDER_OF(a->logical_index, b->logical_index);
}

static struct found_cpu describe(hwloc_obj_t thread, unsigned flags)
{
    hwloc_obj_t package = ancestor(thread, HWLOC_OBJ_PACKAGE);
    return (struct found_cpu){
        .os_index = thread->os_index,
        .package_id = package ? package->os_index : NO_OBJECT,
        .package_key = key_of(package),
        .die_key = key_of(ancestor(thread, HWLOC_OBJ_DIE)),
        .cache_key = flags & MACHINE_CACHES ? key_of(last_level_of(thread)) : NO_OBJECT,
        .core_key = key_of(ancestor(thread, HWLOC_OBJ_CORE)),
    };
}

static int find_online_and_allowed(struct machine_loader *loader, size_t count)
{
    struct cw_machine *machine = loader->machine;
    hwloc_const_cpuset_t cpuset = hwloc_topology_get_allowed_cpuset(loader->topology);
    bool masked = machine->live && !(loader->flags & MACHINE_WHOLE_CPUSET);
    struct idset mask = {0};
    if (masked)
        TRY(idset_add_affinity(loader->arena, &mask, 0));
    for (size_t i = 0; i < count; i++) {
        unsigned cpu = loader->threads[i]->os_index;
        if (idset_has(&machine->online, cpu))
            return error_set(EINVAL, "the machine has two CPUs numbered %u", cpu);
        TRY(idset_add(loader->arena, &machine->online, cpu));
        if (hwloc_bitmap_isset(cpuset, cpu) && (!masked || idset_has(&mask, cpu)))
            TRY(idset_add(loader->arena, &machine->allowed, cpu));
    }
    return 0;
}

/*
 * lstopo leaves out the CPUs outside its cpuset just as it does those that are offline. Only
 * hwloc 1 noted which were online. Our own files, like any that shows a CPU which is not allowed,
 * leave out offline CPUs alone.
 */
static int find_hidden(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    hwloc_obj_t root = hwloc_get_root_obj(loader->topology);
    const char *noted = hwloc_obj_get_info_by_name(root, ONLINE_NOTE);
    struct idset present = {0}, online = {0};
    TRY(idset_add_bitmap(loader->arena, &present, root->complete_cpuset));
    TRY(idset_add_text(loader->arena, &online, noted ? noted : ""));
    IDSET_FOR_EACH (cpu, &present) {
        bool is_online = idset_has(&online, (unsigned)cpu);
        if (!idset_has(&machine->online, (unsigned)cpu))
            TRY(idset_add(loader->arena, is_online ? &machine->reserved : &machine->offline,
                          (unsigned)cpu));
    }
    machine->offline_unsure = !machine->live && !noted && !machine->file_count &&
                              idset_count(&machine->allowed) == idset_count(&machine->online);
    return 0;
}

int read_cpus(struct machine_loader *loader)
{
    int threads = hwloc_get_nbobjs_by_type(loader->topology, HWLOC_OBJ_PU);
    if (threads < 1 || threads > MACHINE_CPU_LIMIT)
        return error_set(E2BIG, "the machine has %d CPUs; from 1 to %d are supported", threads,
                         MACHINE_CPU_LIMIT);
    size_t count = (size_t)threads;
    loader->threads = ARENA_NEW(loader->arena, hwloc_obj_t, count);
    struct found_cpu *found = ARENA_NEW(loader->arena, struct found_cpu, count);
    if (!loader->threads || !found)
        return error_no_memory();
    for (unsigned i = 0; i < count; i++)
        loader->threads[i] = hwloc_get_obj_by_type(loader->topology, HWLOC_OBJ_PU, i);
    qsort(loader->threads, count, sizeof *loader->threads, compare_compactly);
    for (size_t i = 0; i < count; i++)
        found[i] = describe(loader->threads[i], loader->flags);
    TRY(find_online_and_allowed(loader, count));
    TRY(find_hidden(loader));
    return number_cpus(loader->machine, found, count);
}
