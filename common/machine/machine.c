/* Questions to a loaded machine. Nothing here needs hwloc. */
#include "machine/machine.h"

#include <stdlib.h>

#include "support/error.h"
#include "support/file.h"

static int read_cpu_set(struct arena *arena, const char *path, struct idset *set)
{
    char *text;
    /* Without sysfs, the affinity mask alone tells what can be used. */
    if (file_read_text(arena, path, 1 << 20, &text) < 0)
        return 0;
    return idset_add_text(arena, set, text);
}

int machine_read_online(struct arena *arena, struct idset *online)
{
    return read_cpu_set(arena, "/sys/devices/system/cpu/online", online);
}

static int read_cpu_sets(struct cw_machine *machine)
{
    struct arena *arena = &machine->arena;
    struct idset present = {0};
    TRY(idset_add_affinity(arena, &machine->allowed, 0));
    TRY(machine_read_online(arena, &machine->online));
    TRY(read_cpu_set(arena, "/sys/devices/system/cpu/present", &present));
    IDSET_FOR_EACH (cpu, &machine->allowed)
        TRY(idset_add(arena, &machine->online, (unsigned)cpu));
    IDSET_FOR_EACH (cpu, &present)
        if (!idset_has(&machine->online, (unsigned)cpu))
            TRY(idset_add(arena, &machine->offline, (unsigned)cpu));
    return 0;
}

int machine_load_bare(struct cw_machine **machine)
{
    struct cw_machine *bare = calloc(1, sizeof *bare);
    if (!bare)
        return error_no_memory();
    bare->live = true;
    bare->identity = (struct cpu_identity){.architecture = "", .vendor = "", .brand = ""};
    int result = read_cpu_sets(bare);
    if (result < 0)
        machine_free(bare);
    else
        *machine = bare;
    return result;
}

void machine_free(struct cw_machine *machine)
{
    if (machine)
        arena_release(&machine->arena);
    free(machine);
}

static int compare_with_cpu(const void *key, const void *element)
{
    unsigned wanted = *(const unsigned *)key;
    const struct machine_cpu *cpu = *(const struct machine_cpu *const *)element;
    return ORDER_OF(wanted, cpu->os_index);
}

const struct machine_cpu *machine_cpu(const struct cw_machine *machine, unsigned os_index)
{
    if (!machine->cpu_count)
        return NULL;
    const struct machine_cpu **found = bsearch(&os_index, machine->cpus_by_os_index,
                                               machine->cpu_count, sizeof *found, compare_with_cpu);
    return found ? *found : NULL;
}

const char *machine_why_no_cpu(const struct cw_machine *machine, unsigned os_index)
{
    if (idset_has(&machine->reserved, os_index))
        return "is not allowed by the saved machine's cpuset";
    if (!idset_has(&machine->offline, os_index))
        return "does not exist";
    return machine->offline_unsure ? "is offline or not allowed (the file does not tell which)"
                                   : "is offline";
}

struct domain_span machine_domains(const struct cw_machine *machine, char letter)
{
    for (size_t i = 0; i < LENGTH(machine->spans); i++)
        if (DOMAIN_LETTERS[i] == letter)
            return machine->spans[i];
    return (struct domain_span){0};
}

const struct domain *machine_domain(const struct cw_machine *machine, char letter, unsigned number)
{
    struct domain_span span = machine_domains(machine, letter);
    return number < span.count ? &span.first[number] : NULL;
}

size_t machine_domain_count(const struct cw_machine *machine, char letter)
{
    return machine_domains(machine, letter).count;
}

size_t machine_cores_in(const struct cw_machine *machine, const struct cpu_list *compact)
{
    size_t cores = 0;
    for (size_t i = 0; i < compact->count; i++)
        cores += !i || machine_cpu(machine, compact->cpus[i])->core !=
                           machine_cpu(machine, compact->cpus[i - 1])->core;
    return cores;
}

const struct cache *machine_data_cache(const struct cw_machine *machine, unsigned level,
                                       unsigned cpu)
{
    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct cache *cache = &machine->caches[i];
        if (cache->level == level && cache->type != CACHE_INSTRUCTION &&
            cpu_list_position(&cache->cpus, cpu) < cache->cpus.count)
            return cache;
    }
    return NULL;
}

unsigned cpu_domain_number(const struct machine_cpu *cpu, char letter)
{
    switch (letter) {
    case 'N':
        return 0;
    case 'S':
        return cpu->socket;
    case 'D':
        return cpu->die;
    case 'C':
        return cpu->cache;
    case 'M':
        return cpu->node;
    case 'K':
        return cpu->kind;
    default:
        return NO_DOMAIN;
    }
}

const char *domain_noun(char letter)
{
    static const char *const nouns[] = {"node",      "socket",       "die", "last-level cache",
                                        "NUMA node", "kind of core", "GPU"};
    for (size_t i = 0; i < LENGTH(nouns); i++)
        if (DOMAIN_LETTERS[i] == letter)
            return nouns[i];
    return "domain";
}

const char *memory_kind_name(enum memory_kind kind)
{
    static const char *const names[] = {
        [MEMORY_DRAM] = "DRAM",       [MEMORY_HBM] = "HBM", [MEMORY_NVM] = "NVM",
        [MEMORY_CXL] = "CXL",         [MEMORY_GPU] = "GPU", [MEMORY_SPM] = "SPM",
        [MEMORY_UNKNOWN] = "unknown",
    };
    return names[kind];
}
