/* Every cache with the CPUs that share it, and the last level that each CPU has. */
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "machine/loader.h"
#include "support/error.h"

static const hwloc_obj_type_t cache_types[] = {
    HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L1ICACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L2ICACHE,
    HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L3ICACHE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L5CACHE,
};

#if defined(__x86_64__)
/* Notes what one answer of CPUID says on each cache of that level, type and size. */
static int note_cpuid_cache(hwloc_topology_t topology, unsigned a, unsigned b, unsigned c,
                            unsigned d)
{
    bool holds_instructions = (a & 31) == 2, inclusive = d & 2;
    unsigned level = a >> 5 & 7;
    uint64_t ways = (b >> 22) + 1, partitions = (b >> 12 & 1023) + 1, line = (b & 4095) + 1;
    hwloc_obj_type_t type =
        (holds_instructions ? HWLOC_OBJ_L1ICACHE : HWLOC_OBJ_L1CACHE) + level - 1;
    if (!hwloc_obj_type_is_cache(type))
        return 0;
    for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(topology, type, cache));)
        if (cache->attr->cache.size == ways * partitions * line * (c + 1) &&
            hwloc_obj_add_info(cache, "Inclusive", inclusive ? "1" : "0") < 0)
            return error_no_memory();
    return 0;
}

/* sysfs does not tell inclusion. CPUID does, for the caches of the core that we run on. */
static int note_inclusion(hwloc_topology_t topology)
{
    static const unsigned leaves[] = {4 /* Intel */, 0x8000001d /* AMD */};
    unsigned a, b, c, d;
    for (size_t i = 0; i < LENGTH(leaves); i++)
        for (unsigned n = 0; n < 8 && __get_cpuid_count(leaves[i], n, &a, &b, &c, &d) && a & 31;
             n++)
            TRY(note_cpuid_cache(topology, a, b, c, d));
    return 0;
}
#else
static int note_inclusion(hwloc_topology_t topology)
{
    (void)topology;
    return 0;
}
#endif

static struct cache describe(hwloc_obj_t object)
{
    const struct hwloc_cache_attr_s *known = &object->attr->cache;
    struct cache cache = {
        .level = known->depth,
        .type = known->type == HWLOC_OBJ_CACHE_DATA          ? CACHE_DATA
                : known->type == HWLOC_OBJ_CACHE_INSTRUCTION ? CACHE_INSTRUCTION
                                                             : CACHE_UNIFIED,
        .bytes = known->size,
        .line_bytes = known->linesize,
        .domain = NO_DOMAIN,
    };
    if (known->linesize && known->associativity) {
        unsigned lines = (unsigned)(known->size / known->linesize);
        cache.ways = known->associativity < 0 ? lines : (unsigned)known->associativity;
        cache.sets = cache.ways ? lines / cache.ways : 0;
    }
    const char *inclusive = hwloc_obj_get_info_by_name(object, "Inclusive");
    if (inclusive)
        cache.inclusion = *inclusive == '1' ? INCLUSION_YES : INCLUSION_NO;
    return cache;
}

/* Leaves each object's place in the model as its userdata. */
static int read_caches_of_type(struct machine_loader *loader, hwloc_obj_type_t type)
{
    struct cw_machine *machine = loader->machine;
    for (size_t i = 0; i < machine->cpu_count; i++) {
        hwloc_obj_t object =
            hwloc_get_ancestor_obj_by_type(loader->topology, type, loader->threads[i]);
        if (!object)
            continue;
        if (!object->userdata) {
            machine->caches[machine->cache_count] = describe(object);
            object->userdata = &machine->caches[machine->cache_count++];
        }
        TRY(cpu_list_append(loader->arena, &((struct cache *)object->userdata)->cpus,
                            machine->cpus[i].os_index));
    }
    return 0;
}

static void mark_last_levels(struct machine_loader *loader)
{
    for (size_t i = 0; i < loader->machine->cpu_count; i++) {
        hwloc_obj_t last = last_level_of(loader->threads[i]);
        if (last && last->userdata)
            ((struct cache *)last->userdata)->domain = loader->machine->cpus[i].cache;
    }
}

int read_caches(struct machine_loader *loader)
{
    size_t count = 0;
    for (int depth = 0; depth < hwloc_topology_get_depth(loader->topology); depth++)
        if (hwloc_obj_type_is_cache(hwloc_get_depth_type(loader->topology, depth)))
            count += hwloc_get_nbobjs_by_depth(loader->topology, depth);
    if (!(loader->machine->caches = ARENA_NEW(loader->arena, struct cache, count)))
        return error_no_memory();
    if (loader->machine->live && loader->flags & MACHINE_CACHE_DETAIL)
        TRY(note_inclusion(loader->topology));
    for (size_t i = 0; i < LENGTH(cache_types); i++)
        TRY(read_caches_of_type(loader, cache_types[i]));
    mark_last_levels(loader);
    return 0;
}
