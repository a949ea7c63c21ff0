#include "machine/shortcut.h"

#include <fcntl.h>
#include <hwloc.h>
#include <string.h>
#include <unistd.h>

#include "machine/expression.h"
#include "machine/shortcut_nodes.h"
#include "support/text.h"

#define CORE_LIST "topology/thread_siblings_list"
#define CLUSTER_LIST "topology/cluster_cpus_list"
#define L2_LIST "cache/index2/shared_cpu_list"
#define L3_LIST "cache/index3/shared_cpu_list"

struct shortcut {
    struct cw_machine *machine;
    unsigned flags;
    struct sharing sharing;
    unsigned first_cpu;
    bool has_l2, has_l3, has_clusters;
};

/* hwloc's variables can change what it finds. */
static bool hwloc_is_steered(void)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (text_starts_with(*entry, "HWLOC_"))
            return true;
    return false;
}

/* The kernel cuts any mask down to the cpuset, so asking for all CPUs for a moment reveals it. */
static bool allow_whole_cpuset(struct cw_machine *machine)
{
    struct idset own = machine->allowed;
    machine->allowed = (struct idset){0};
    if (idset_set_affinity(&machine->online, 0) < 0)
        return false;
    bool known = idset_add_affinity(&machine->arena, &machine->allowed, 0) == 0;
    return idset_set_affinity(&own, 0) == 0 && known;
}

static bool read_number(struct sharing *sharing, unsigned cpu, const char *name, unsigned *number)
{
    uint64_t value;
    if (!sharing_read_file(sharing, cpu, name) || !text_to_u64(sharing->text, &value))
        return false;
    *number = (unsigned)value;
    return value < NO_OBJECT;
}

/* Each package must have an id, and one of its own. */
static bool read_packages(struct sharing *sharing)
{
    if (!sharing_read_level(sharing, SHARED_PACKAGE, "topology/core_siblings_list",
                            sharing->online))
        return false;
    struct idset ids = {0};
    IDSET_FOR_EACH (cpu, sharing->online) {
        struct sharer *sharer = &sharing->sharers[cpu];
        if (sharer->objects[SHARED_PACKAGE] != sharer->cpu) {
            sharer->package_id = sharing->sharers[sharer->objects[SHARED_PACKAGE]].package_id;
            continue;
        }
        if (!read_number(sharing, sharer->cpu, "topology/physical_package_id",
                         &sharer->package_id) ||
            idset_has(&ids, sharer->package_id) ||
            idset_add(sharing->arena, &ids, sharer->package_id) < 0)
            return false;
    }
    return true;
}

/* A kernel that knows no dies has no list, or shows each CPU as a die, which hwloc ignores. */
static bool read_dies(struct shortcut *shortcut)
{
    static const char name[] = "topology/die_cpus_list";
    struct sharing *sharing = &shortcut->sharing;
    if (!sharing_read_file(sharing, shortcut->first_cpu, name))
        return true;
    if (!sharing_read_level(sharing, SHARED_DIE, name, sharing->online))
        return false;
    struct idset dies = {0}, shared_dies = {0};
    IDSET_FOR_EACH (cpu, sharing->online) {
        unsigned die = sharing->sharers[cpu].objects[SHARED_DIE];
        if (idset_add(sharing->arena, die == (unsigned)cpu ? &dies : &shared_dies, die) < 0)
            return false;
    }
    if (idset_count(&shared_dies))
        return idset_count(&shared_dies) == idset_count(&dies);
    IDSET_FOR_EACH (cpu, sharing->online)
        sharing->sharers[cpu].objects[SHARED_DIE] = NO_OBJECT;
    return true;
}

/* We know the usual layout alone: two first levels, then perhaps an L2, then perhaps an L3. */
static bool read_last_caches(struct shortcut *shortcut)
{
    struct sharing *sharing = &shortcut->sharing;
    unsigned first = shortcut->first_cpu, level;
    if (read_number(sharing, first, "cache/index1/level", &level) && level != 1)
        return false;
    shortcut->has_l2 = sharing_read_file(sharing, first, L2_LIST);
    shortcut->has_l3 = sharing_read_file(sharing, first, L3_LIST);
    if (!shortcut->has_l2)
        return !(shortcut->flags & MACHINE_CACHES);
    if (!sharing_read_level(sharing, SHARED_LAST_CACHE, shortcut->has_l3 ? L3_LIST : L2_LIST,
                            sharing->online))
        return false;
    const char *further = shortcut->has_l3 ? "cache/index4/level" : "cache/index3/level";
    IDSET_FOR_EACH (cpu, sharing->online)
        if (sharing->sharers[cpu].objects[SHARED_LAST_CACHE] == (unsigned)cpu &&
            sharing_read_file(sharing, (unsigned)cpu, further))
            return false;
    return true;
}

/*
 * Clusters that are no more than an L2, as on x86, can wait for read_cores(). Larger ones could
 * hold several last-level caches, and so decide their numbers.
 */
static bool read_clusters(struct shortcut *shortcut)
{
    struct sharing *sharing = &shortcut->sharing;
    /* An older hwloc knows no clusters, and both paths must give the same order. */
    bool hwloc_knows = HWLOC_VERSION_MAJOR > 2 || HWLOC_VERSION_MINOR >= 6;
    if (!hwloc_knows || !sharing_read_file(sharing, shortcut->first_cpu, CLUSTER_LIST))
        return true;
    shortcut->has_clusters = true;
    const char *cluster = arena_strdup(sharing->arena, sharing->text);
    if (!cluster)
        return false;
    if (sharing_read_file(sharing, shortcut->first_cpu, L2_LIST) &&
        strcmp(cluster, sharing->text) == 0)
        return true;
    return sharing_read_level(sharing, SHARED_CLUSTER, CLUSTER_LIST, sharing->online);
}

/* Some older AMD CPUs show two cores as siblings. hwloc parts them again by their core ids. */
static bool siblings_are_one_core(struct sharing *sharing, const struct idset *cpus)
{
    IDSET_FOR_EACH (cpu, cpus) {
        unsigned first = sharing->sharers[cpu].objects[SHARED_CORE], first_id, id;
        if (first != (unsigned)cpu)
            return read_number(sharing, first, "topology/core_id", &first_id) &&
                   read_number(sharing, (unsigned)cpu, "topology/core_id", &id) && id == first_id;
    }
    return true;
}

static bool read_cores(struct shortcut *shortcut, const struct idset *cpus)
{
    struct sharing *sharing = &shortcut->sharing;
    return sharing_read_level(sharing, SHARED_CORE, CORE_LIST, cpus) &&
           siblings_are_one_core(sharing, cpus) &&
           (!shortcut->has_clusters ||
            sharing_read_level(sharing, SHARED_CLUSTER, CLUSTER_LIST, cpus)) &&
           (!shortcut->has_l3 || sharing_read_level(sharing, SHARED_L2, L2_LIST, cpus));
}

/* Makes the machine's CPUs from what has been read so far. */
static bool number(struct shortcut *shortcut)
{
    struct cw_machine *machine = shortcut->machine;
    size_t count = idset_count(&machine->online);
    struct sharer *ordered = ARENA_NEW(&machine->arena, struct sharer, count);
    struct found_cpu *found = ARENA_NEW(&machine->arena, struct found_cpu, count);
    if (!ordered || !found || !sharing_order(&shortcut->sharing, ordered))
        return false;
    for (size_t i = 0; i < count; i++) {
        const unsigned *objects = ordered[i].objects;
        found[i] = (struct found_cpu){
            .os_index = ordered[i].cpu,
            .package_id = ordered[i].package_id,
            .package_key = objects[SHARED_PACKAGE],
            .die_key = objects[SHARED_DIE],
            .cache_key = shortcut->flags & MACHINE_CACHES ? objects[SHARED_LAST_CACHE] : NO_OBJECT,
            .core_key = objects[SHARED_CORE],
        };
    }
    return number_cpus(machine, found, count) == 0 && assign_nodes(machine) == 0;
}

/* The domains' numbers do not depend on the cores, so they can be known before those are read. */
static bool find_named_cpus(struct shortcut *shortcut, const char *expression, struct idset *cpus)
{
    struct cw_machine *machine = shortcut->machine;
    if (!expression || expression_may_name(expression, 'N', 0)) {
        *cpus = machine->online;
        return true;
    }
    if (!number(shortcut))
        return false;
    for (const char *letter = "SDCM"; *letter; letter++) {
        unsigned domain = NO_DOMAIN;
        bool named = false;
        for (size_t i = 0; i < machine->cpu_count; i++) {
            if (cpu_domain_number(&machine->cpus[i], *letter) != domain) {
                domain = cpu_domain_number(&machine->cpus[i], *letter);
                named = expression_may_name(expression, *letter, domain);
            }
            if (named && idset_add(&machine->arena, cpus, machine->cpus[i].os_index) < 0)
                return false;
        }
    }
    return true;
}

static bool read_machine(struct shortcut *shortcut, const char *expression)
{
    struct cw_machine *machine = shortcut->machine;
    struct sharing *sharing = &shortcut->sharing;
    sharing->arena = &machine->arena;
    sharing->online = &machine->online;
    shortcut->first_cpu = (unsigned)idset_next(&machine->online, -1);
    struct idset named = {0};
    return (!(shortcut->flags & MACHINE_WHOLE_CPUSET) || allow_whole_cpuset(machine)) &&
           sharing_begin(sharing) && read_packages(sharing) && read_dies(shortcut) &&
           shortcut_read_nodes(machine, sharing, !(shortcut->flags & MACHINE_CPUS_ONLY)) &&
           read_last_caches(shortcut) && read_clusters(shortcut) &&
           find_named_cpus(shortcut, expression, &named) && read_cores(shortcut, &named) &&
           number(shortcut) && build_domains(machine) == 0;
}

struct cw_machine *machine_load_short(const char *expression, unsigned flags)
{
    struct shortcut shortcut = {.flags = flags};
    if (flags & ~(unsigned)(MACHINE_CACHES | MACHINE_WHOLE_CPUSET | MACHINE_CPUS_ONLY) ||
        hwloc_is_steered() || machine_load_bare(&shortcut.machine) < 0)
        return NULL;
    int folder = open("/sys/devices/system/cpu", O_PATH | O_DIRECTORY | O_CLOEXEC);
    shortcut.sharing.cpu_folder = folder;
    bool is_sure = folder >= 0 && read_machine(&shortcut, expression);
    if (folder >= 0)
        close(folder);
    if (is_sure)
        return shortcut.machine;
    machine_free(shortcut.machine);
    return NULL;
}
