#include "events/units.h"

#include <string.h>

#include "support/error.h"
#include "support/text.h"

#define CORE_UNIT "core"

static const char letters[] = {[REACH_MACHINE] = 'N', [REACH_SOCKET] = 'S', [REACH_DIE] = 'D',
                               [REACH_NODE] = 'M',    [REACH_CACHE] = 'C',  [REACH_CORE] = 0};

struct unit_search {
    const struct encoder *encoder;
    const struct cw_machine *machine;
    struct idset owners;
};

static unsigned object_of(const struct cw_machine *machine, unsigned os_index, enum reach reach)
{
    const struct machine_cpu *cpu = machine_cpu(machine, os_index);
    if (reach == REACH_MACHINE)
        return 0;
    if (!cpu)
        return NO_DOMAIN;
    return reach == REACH_CORE ? cpu->core : cpu_domain_number(cpu, letters[reach]);
}

/* Counts the objects that hold any of the CPUs, and adds the first CPU of each to `firsts`. */
static int count_objects(const struct unit_search *search, const struct idset *cpus,
                         enum reach reach, struct idset *firsts)
{
    struct arena *arena = search->encoder->arena;
    struct idset objects = {0};
    IDSET_FOR_EACH (cpu, cpus) {
        unsigned object = object_of(search->machine, (unsigned)cpu, reach);
        if (object == NO_DOMAIN || idset_has(&objects, object))
            continue;
        TRY(idset_add(arena, &objects, object));
        if (firsts)
            TRY(idset_add(arena, firsts, (unsigned)cpu));
    }
    return (int)idset_count(&objects);
}

/*
 * Whether each object of that size has exactly one owner. A socket may have none, because on AMD
 * each box is a PMU of its own and belongs to one socket.
 */
static bool explains_owners(const struct unit_search *search, enum reach reach)
{
    int owners = (int)idset_count(&search->owners);
    return count_objects(search, &search->owners, reach, NULL) == owners &&
           (reach == REACH_SOCKET ||
            count_objects(search, &search->machine->online, reach, NULL) == owners);
}

/* The reach that fits the owners; the CPU file's `stated` one settles what they leave open. */
static enum reach find_reach(const struct unit_search *search, enum reach stated)
{
    bool many_sockets = machine_domain_count(search->machine, 'S') > 1;
    if (stated == REACH_MACHINE || (!stated && many_sockets && idset_count(&search->owners) == 1))
        return REACH_MACHINE;
    if (stated > REACH_DIE && explains_owners(search, stated))
        return stated;
    for (enum reach reach = REACH_SOCKET; reach <= REACH_CORE; reach++)
        if (explains_owners(search, reach))
            return reach;
    return REACH_NONE;
}

static bool serves(const struct unit_search *search, unsigned owner, enum reach reach,
                   const struct idset *cpus)
{
    unsigned object = object_of(search->machine, owner, reach);
    IDSET_FOR_EACH (cpu, cpus)
        if (object == NO_DOMAIN || object_of(search->machine, (unsigned)cpu, reach) == object)
            return true;
    return false;
}

static struct unit_instance unit_at(const struct unit_search *search, unsigned owner,
                                    enum reach reach)
{
    struct arena *arena = search->encoder->arena;
    unsigned object = object_of(search->machine, owner, reach);
    if (reach == REACH_MACHINE || object == NO_DOMAIN)
        return (struct unit_instance){owner, "N", "machine"};
    if (reach == REACH_CORE)
        return (struct unit_instance){owner, arena_printf(arena, CORE_UNIT "%u", object), "core"};
    return (struct unit_instance){owner, arena_printf(arena, "%c%u", letters[reach], object),
                                  domain_noun(letters[reach])};
}

unsigned unit_core(const char *unit)
{
    uint64_t number;
    return text_starts_with(unit, CORE_UNIT) && text_to_u64(unit + strlen(CORE_UNIT), &number)
               ? (unsigned)number
               : NO_DOMAIN;
}

bool unit_serves(const char *unit, const struct machine_cpu *cpu)
{
    uint64_t number;
    if (unit_core(unit) != NO_DOMAIN)
        return unit_core(unit) == cpu->core;
    return !*unit || !text_to_u64(unit + 1, &number) || number == cpu_domain_number(cpu, *unit);
}

/* AMD has one energy counter a socket, though Linux 6.10 and 6.11 name a CPU of each die. */
static bool is_one_a_socket(const struct cw_machine *machine, const struct pmu *pmu)
{
    const char *vendor = machine->identity.vendor;
    return strcmp(pmu->name, "power") == 0 &&
           (strcmp(vendor, "AuthenticAMD") == 0 || strcmp(vendor, "HygonGenuine") == 0);
}

int units_serving(const struct encoder *encoder, const struct pmu_event *pmu_event,
                  const struct idset *cpus, struct unit_instance **units, size_t *count)
{
    struct unit_search search = {encoder, encoder->catalog->machine, pmu_event->pmu->owners};
    enum reach stated = pmu_event->class ? pmu_event->class->reach : REACH_NONE;
    if (is_one_a_socket(search.machine, pmu_event->pmu)) {
        search.owners = (struct idset){0};
        stated = REACH_SOCKET;
        TRY(count_objects(&search, &pmu_event->pmu->owners, stated, &search.owners));
    }
    if (stated == REACH_CACHE ||
        idset_count(&search.owners) > machine_domain_count(search.machine, 'D'))
        TRY(catalog_need_caches(encoder->catalog, &search.machine));
    if (!idset_count(&search.owners))
        TRY(count_objects(&search, &search.machine->online, stated, &search.owners));

    /* Instances that follow no known object are added up for each socket. */
    enum reach reach = find_reach(&search, stated);
    reach = reach ? reach : REACH_SOCKET;
    *units = NULL;
    *count = 0;
    IDSET_FOR_EACH (owner, &search.owners) {
        if (!serves(&search, (unsigned)owner, reach, cpus) || (reach == REACH_MACHINE && *count))
            continue;
        struct unit_instance unit = unit_at(&search, (unsigned)owner, reach);
        TRY(unit.name ? ARENA_PUSH(encoder->arena, *units, *count, unit) : error_no_memory());
    }
    return 0;
}
