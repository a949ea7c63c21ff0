/*
 * Kinds of core. hwloc makes a kind of every maximum clock, but favoured cores are no type of
 * their own. We go by the core's type where that is known, and else by wide gaps in speed.
 */
#include <stdlib.h>
#include <string.h>

#include "machine/loader.h"
#include "support/error.h"

/* Favoured cores are up to a tenth faster than their like; another type is further off. */
#define SAME_KIND_RATIO 0.88

struct rated_cpu {
    struct machine_cpu *cpu;
    const char *type; /* "" if unknown */
    uint64_t speed;   /* comparable within one machine; 0 if unknown */
};

#if HWLOC_API_VERSION >= 0x20400
static const char *info_value(const struct hwloc_info_s *infos, unsigned count, const char *name)
{
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    return "";
}

/* Gives more than 1 if the measure tells any CPUs apart. */
static int rate_by_hwloc(struct machine_loader *loader, struct rated_cpu *rated,
                         const char *measure)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (!cpus)
        return error_no_memory();
    struct hwloc_info_s *infos;
    unsigned count;
    uint64_t previous = 0;
    int speeds = 0;
    for (unsigned kind = 0;
         hwloc_cpukinds_get_info(loader->topology, kind, cpus, NULL, &count, &infos, 0) == 0;
         kind++) {
        uint64_t speed = strtoull(info_value(infos, count, measure), NULL, 10);
        speeds += speed != previous;
        previous = speed;
        for (size_t i = 0; i < loader->machine->cpu_count; i++) {
            if (hwloc_bitmap_isset(cpus, rated[i].cpu->os_index)) {
                rated[i].speed = speed;
                rated[i].type = info_value(infos, count, "CoreType");
            }
        }
    }
    hwloc_bitmap_free(cpus);
    return speeds;
}
#else
/* Before 2.4 hwloc knows no kinds, so only the PMUs tell them apart. */
static int rate_by_hwloc(struct machine_loader *loader, struct rated_cpu *rated,
                         const char *measure)
{
    (void)loader, (void)rated, (void)measure;
    return 0;
}
#endif

/* Each type of core has a PMU of its own, and only those have a file named cpus. */
static int type_by_pmu(struct machine_loader *loader, struct rated_cpu *rated)
{
    const char **pmus;
    size_t count;
    if (machine_list_folder(loader->machine, loader->arena, PMU_FOLDER, &pmus, &count) < 0)
        return 0;
    for (size_t i = 0; i < count; i++) {
        char *path = arena_printf(loader->arena, PMU_FOLDER "/%s/cpus", pmus[i]), *text;
        if (!path)
            return error_no_memory();
        struct idset cpus = {0};
        if (machine_read_file(loader->machine, loader->arena, path, &text) < 0 ||
            idset_add_text(loader->arena, &cpus, text) < 0)
            continue;
        for (size_t n = 0; n < loader->machine->cpu_count; n++)
            if (idset_has(&cpus, rated[n].cpu->os_index))
                rated[n].type = pmus[i];
    }
    return 0;
}

/* Where speeds are unknown, the first CPUs lead, as Intel's performance cores do. */
static int compare_fastest_first(const void *left, const void *right)
{
    const struct rated_cpu *a = left, *b = right;
    int order = ORDER_OF(b->speed, a->speed);
    return order ? order : ORDER_OF(a->cpu->os_index, b->cpu->os_index);
}

static size_t number_by_type(const struct rated_cpu *rated, size_t count)
{
    unsigned kinds = 0;
    for (size_t first = 0; first < count; first++) {
        if (rated[first].cpu->kind != NO_DOMAIN)
            continue;
        for (size_t i = first; i < count; i++)
            if (strcmp(rated[i].type, rated[first].type) == 0)
                rated[i].cpu->kind = kinds;
        kinds++;
    }
    return kinds;
}

static size_t number_by_speed(const struct rated_cpu *rated, size_t count)
{
    unsigned kind = 0;
    for (size_t i = 0; i < count; i++) {
        kind += i && rated[i].speed &&
                (double)rated[i].speed < SAME_KIND_RATIO * (double)rated[i - 1].speed;
        rated[i].cpu->kind = kind;
    }
    return kind + 1;
}

int read_kinds(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    struct rated_cpu *rated = ARENA_NEW(loader->arena, struct rated_cpu, machine->cpu_count);
    if (!rated)
        return error_no_memory();
    for (size_t i = 0; i < machine->cpu_count; i++)
        rated[i] = (struct rated_cpu){.cpu = &machine->cpus[i], .type = ""};
    int capacities = rate_by_hwloc(loader, rated, "LinuxCapacity");
    TRY(capacities);
    if (capacities < 2)
        TRY(rate_by_hwloc(loader, rated, "FrequencyMaxMHz"));
    TRY(type_by_pmu(loader, rated));
    qsort(rated, machine->cpu_count, sizeof *rated, compare_fastest_first);
    machine->kind_count = number_by_type(rated, machine->cpu_count);
    if (machine->kind_count == 1)
        machine->kind_count = number_by_speed(rated, machine->cpu_count);
    return 0;
}
