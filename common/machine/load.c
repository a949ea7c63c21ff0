/* Has hwloc discover no more than was asked for, and reads the model from its tree. */
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "machine/loader.h"
#include "support/error.h"
#include "support/text.h"

/* These open an X display or start a GPU runtime. sysfs tells all that we need of devices. */
static const char *const unwanted_components[] = {"gl",   "opencl",    "cuda", "nvml",
                                                  "rsmi", "levelzero", "pci"};

/*
 * hwloc and libpfm4 obey their variables even in a setuid program, and hwloc's can name code to
 * load. So there they are removed before main(), as the loader removes LD_LIBRARY_PATH. All that
 * uses libpfm4 loads a machine too, and so links this file.
 */
__attribute__((constructor)) static void remove_unsafe_variables(void)
{
    if (!getauxval(AT_SECURE) || !environ)
        return;
    char **kept = environ;
    for (char **entry = environ; *entry; entry++)
        if (!text_starts_with(*entry, "HWLOC_") && !text_starts_with(*entry, "LIBPFM_"))
            *kept++ = *entry;
    *kept = NULL;
}

static int configure(hwloc_topology_t topology, unsigned flags, bool is_live)
{
    unsigned long wanted = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
    /* Either way turns off the x86 backend, which visits every CPU in turn. */
#if HWLOC_API_VERSION >= 0x20500
    wanted |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#else
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
    /* A site may spare hwloc the discovery with a file, but that cannot know this job's cpuset. */
    if (is_live && secure_getenv("HWLOC_XMLFILE"))
        wanted |= HWLOC_TOPOLOGY_FLAG_THISSYSTEM_ALLOWED_RESOURCES;
#if HWLOC_API_VERSION >= 0x20800
    if (!(flags & MACHINE_KINDS))
        wanted |= HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
    if (flags & MACHINE_CPUS_ONLY)
        wanted |= HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS;
#endif
    /* The caches that cores share stay whatever the flags say: the cores' order depends on them. */
    if (!(flags & MACHINE_CACHES))
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_L1CACHE, HWLOC_TYPE_FILTER_KEEP_NONE);
    if (flags & MACHINE_CACHE_DETAIL)
        hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (flags & MACHINE_DEVICES)
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    for (size_t i = 0; i < LENGTH(unwanted_components); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted_components[i]);
    if (hwloc_topology_set_flags(topology, wanted) < 0)
        return error_from_errno("cannot set up hwloc");
    return 0;
}

static int discover_this_machine(hwloc_topology_t topology)
{
    if (hwloc_topology_load(topology) < 0)
        return error_from_errno("cannot read this machine's topology from /sys");
    if (!hwloc_topology_is_thissystem(topology))
        return error_set(EINVAL, "HWLOC_XMLFILE, HWLOC_SYNTHETIC or HWLOC_FSROOT describes another "
                                 "machine; unset it, or set HWLOC_THISSYSTEM=1 if it is this one");
    return 0;
}

static int discover_saved_machine(hwloc_topology_t topology, const char *input)
{
    struct arena scratch = {0};
    int result = choose_input(topology, &scratch, input);
    if (result == 0 && hwloc_topology_load(topology) < 0)
        result = error_set(EINVAL,
                           "%s is damaged, or is not XML that this hwloc reads; save the machine "
                           "again with 'topo -o node.xml'",
                           input);
    arena_release(&scratch);
    return result;
}

static int read_model(struct machine_loader *loader, const char *input)
{
    TRY(configure(loader->topology, loader->flags, !input));
    if (input) {
        TRY(discover_saved_machine(loader->topology, input));
        TRY(read_saved_files(loader));
    } else {
        TRY(discover_this_machine(loader->topology));
    }
    TRY(read_cpus(loader));
    TRY(read_identity(loader));
    TRY(read_memory(loader));
    if (loader->flags & MACHINE_CACHES)
        TRY(read_caches(loader));
    if (loader->flags & MACHINE_KINDS)
        TRY(read_kinds(loader));
    if (loader->flags & MACHINE_DEVICES)
        TRY(read_devices(loader));
    TRY(build_domains(loader->machine));
    return loader->flags & MACHINE_XML ? write_xml(loader) : 0;
}

int machine_load(const char *input, unsigned flags, struct cw_machine **machine)
{
    if (flags & MACHINE_XML)
        flags |= MACHINE_CACHES | MACHINE_CACHE_DETAIL | MACHINE_KINDS | MACHINE_DEVICES;
    struct machine_loader loader = {.machine = calloc(1, sizeof **machine), .flags = flags};
    if (!loader.machine || hwloc_topology_init(&loader.topology) < 0) {
        free(loader.machine);
        return error_no_memory();
    }
    loader.arena = &loader.machine->arena;
    loader.machine->live = !input;
    int result = read_model(&loader, input);
    hwloc_topology_destroy(loader.topology);
    if (result < 0)
        machine_free(loader.machine);
    else
        *machine = loader.machine;
    return result;
}
