/* A saved machine is hwloc's XML, with copies of some kernel files as notes on its root. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "machine/loader.h"
#include "support/error.h"
#include "support/text.h"

#define FILE_NOTE "CorewiseFile:"

static const char *const saved_patterns[] = {
    PMU_FOLDER "/*/{type,cpumask,cpus,alias,identifier}",
    PMU_FOLDER "/*/{format,events,caps}/*",
    "/proc/sys/kernel/nmi_watchdog",
    "/sys/devices/system/node/node[0-9]*/meminfo",
    "/sys/devices/system/cpu/cpu[0-9]*/cpufreq/{cpuinfo_min,cpuinfo_max,scaling_cur}_freq",
    "/sys/devices/system/cpu/cpu[0-9]*/cpufreq/{base_frequency,scaling_governor}",
    "/sys/devices/system/cpu/{cpufreq/boost,intel_pstate/no_turbo}",
};

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(((const struct saved_file *)a)->path, ((const struct saved_file *)b)->path);
}

int read_saved_files(struct machine_loader *loader)
{
    struct cw_machine *machine = loader->machine;
    hwloc_obj_t root = hwloc_get_root_obj(loader->topology);
    for (unsigned i = 0; i < root->infos_count; i++) {
        if (!text_starts_with(root->infos[i].name, FILE_NOTE))
            continue;
        struct saved_file *file = ARENA_APPEND(loader->arena, machine->files, machine->file_count);
        if (!file ||
            !(file->path = arena_strdup(loader->arena, root->infos[i].name + strlen(FILE_NOTE))) ||
            !(file->text = arena_strdup(loader->arena, root->infos[i].value)))
            return error_no_memory();
    }
    if (machine->file_count)
        qsort(machine->files, machine->file_count, sizeof *machine->files, compare_paths);
    return 0;
}

static int store_file(struct machine_loader *loader, const char *path)
{
    char *name = arena_printf(loader->arena, FILE_NOTE "%s", path), *text;
    /* What we may not read is as missing in the copy as it is here. */
    if (machine_read_file(loader->machine, loader->arena, path, &text) < 0)
        return 0;
    if (!name || hwloc_obj_add_info(hwloc_get_root_obj(loader->topology), name, text) < 0)
        return error_no_memory();
    return 0;
}

static int store_files(struct machine_loader *loader, const char *pattern)
{
    glob_t found;
    int result = glob(pattern, GLOB_BRACE, NULL, &found) == GLOB_NOSPACE ? error_no_memory() : 0;
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        result = store_file(loader, found.gl_pathv[i]);
    globfree(&found);
    return result;
}

/* hwloc knows the cpuset, but not our affinity mask. */
static int store_allowed(struct machine_loader *loader)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    const struct idset *set = &loader->machine->allowed;
    int result = 0;
    if (!allowed || hwloc_bitmap_from_ulongs(allowed, (unsigned)set->word_count, set->words) < 0 ||
        hwloc_topology_allow(loader->topology, allowed, NULL, HWLOC_ALLOW_FLAG_CUSTOM) < 0)
        result = error_from_errno("cannot note the allowed CPUs");
    hwloc_bitmap_free(allowed);
    return result;
}

int write_xml(struct machine_loader *loader)
{
    if (loader->machine->live) {
        TRY(store_allowed(loader));
        TRY(store_identity(loader));
        for (size_t i = 0; i < LENGTH(saved_patterns); i++)
            TRY(store_files(loader, saved_patterns[i]));
    }
    char *xml;
    int size;
    if (hwloc_topology_export_xmlbuffer(loader->topology, &xml, &size, 0) < 0)
        return error_from_errno("cannot turn the machine into XML");
    loader->machine->xml = arena_strndup(loader->arena, xml, (size_t)size);
    hwloc_free_xmlbuffer(loader->topology, xml);
    return loader->machine->xml ? 0 : error_no_memory();
}
