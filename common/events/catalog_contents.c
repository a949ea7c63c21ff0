#include "events/catalog_contents.h"

#include <string.h>

static int load_match(struct catalog *catalog)
{
    catalog->cpu_files = (struct data_files){0};
    TRY(data_files_add_kind(&catalog->arena, "cpus", &catalog->cpu_files));
    return cpu_match_find(&catalog->arena, &catalog->cpu_files, &catalog->machine->identity,
                          &catalog->match);
}

static int load_model(struct catalog *catalog)
{
    TRY(catalog_need(catalog, CATALOG_MATCH));
    return cpu_model_read(&catalog->arena, &catalog->cpu_files, catalog->match.file,
                          &catalog->model);
}

static int load_pmus(struct catalog *catalog)
{
    struct arena *arena = &catalog->arena;
    TRY(catalog_need(catalog, CATALOG_MODEL));
    TRY(pmus_list(arena, catalog->machine, &catalog->pmus));
    if (!catalog->pmus.count && !catalog->machine->live)
        TRY(pmus_assume(&catalog->pmus, &catalog->model));
    /* Most kernels run the watchdog, and a plan that leaves room for it fits either way. */
    char *text;
    catalog->watchdog =
        machine_read_file(catalog->machine, arena, "/proc/sys/kernel/nmi_watchdog", &text) < 0
            ? catalog->pmus.assumed
            : strcmp(text, "0") != 0;
    catalog->cores = (struct pmu_list){0};
    return pmus_cores(&catalog->pmus, arena, &catalog->cores);
}

static int load_tables(struct catalog *catalog)
{
    TRY(catalog_need(catalog, CATALOG_PMUS));
    return tables_load(&catalog->arena, catalog->tables_folder, &catalog->machine->identity,
                       catalog->match.table, &catalog->tables);
}

static int load_groups(struct catalog *catalog)
{
    catalog->groups = (struct data_files){0};
    return data_files_add_kind(&catalog->arena, "groups", &catalog->groups);
}

static int load_likwid_groups(struct catalog *catalog)
{
    TRY(catalog_need(catalog, CATALOG_GROUPS));
    TRY(catalog_need(catalog, CATALOG_MATCH));
    return data_files_add_likwid(&catalog->arena, catalog->match.likwid, &catalog->groups);
}

int catalog_need(struct catalog *catalog, enum catalog_content content)
{
    static int (*const loaders[])(struct catalog *) = {
        [CATALOG_MATCH] = load_match,   [CATALOG_MODEL] = load_model,
        [CATALOG_PMUS] = load_pmus,     [CATALOG_TABLES] = load_tables,
        [CATALOG_GROUPS] = load_groups, [CATALOG_LIKWID_GROUPS] = load_likwid_groups};
    if (!(catalog->loaded & 1U << content))
        TRY(loaders[content](catalog));
    catalog->loaded |= 1U << content;
    return 0;
}

int catalog_need_caches(struct catalog *catalog, const struct cw_machine **machine)
{
    *machine = catalog->machine;
    if (!catalog->machine->live || machine_domain_count(catalog->machine, 'C'))
        return 0;
    if (!catalog->with_caches)
        TRY(machine_load(NULL, MACHINE_CACHES, &catalog->with_caches));
    *machine = catalog->with_caches;
    return 0;
}

int catalog_need_devices(struct catalog *catalog, const struct cw_machine **machine)
{
    *machine = catalog->machine;
    if (!catalog->machine->live || catalog->machine->device_count)
        return 0;
    if (!catalog->with_devices)
        TRY(machine_load(NULL, MACHINE_DEVICES, &catalog->with_devices));
    *machine = catalog->with_devices;
    return 0;
}

const struct pmu_class *catalog_class_of(const struct catalog *catalog, const struct pmu *pmu)
{
    if (pmu->assumed)
        return pmu->assumed;
    const struct pmu_class *found = NULL;
    for (size_t i = 0; i < catalog->model.class_count; i++) {
        const struct pmu_class *class = &catalog->model.classes[i];
        if (pmu->core == !class->reach && pmu_name_matches(class->pattern, pmu->name) &&
            (!found || (found->generic && !class->generic)))
            found = class;
    }
    return found;
}

struct gap gap_stated(const struct catalog *catalog, const char *reason, const char *remedy)
{
    if (catalog->cores.count)
        return (struct gap){CW_STATUS_UNSUPPORTED, reason, remedy};
    return (struct gap){CW_STATUS_UNSUPPORTED, "this machine has no hardware counters (no PMU)",
                        "In a virtual machine, turn on the virtual PMU or run on the host."};
}

struct gap gap_no_event(const struct catalog *catalog)
{
    if (catalog->match.file)
        return gap_stated(catalog, "this CPU has no such event", NULL);
    return gap_stated(catalog, "no CPU file describes this CPU",
                      "Add one: see 'Adding a CPU' in docs/cpu-files.md.");
}

struct gap gap_no_unit(const struct catalog *catalog, struct arena *arena, const char *pattern,
                       const char *driver)
{
    if (catalog->pmus.assumed)
        return gap_stated(catalog, "the saved machine does not describe its PMUs",
                          "Save it with 'topo -o FILE.xml'.");
    const char *reason =
        arena_printf(arena, "the kernel offers no %.*s PMU", (int)strcspn(pattern, "|"), pattern);
    const char *remedy =
        driver ? arena_printf(arena, "As root: modprobe %s. Virtual machines have none.", driver)
               : NULL;
    return gap_stated(catalog, reason ? reason : "the kernel offers no such PMU", remedy);
}

struct gap gap_not_on_kind(struct arena *arena, const struct pmu *pmu)
{
    const char *reason = arena_printf(arena, "the %s cores have no such event", pmu->name);
    return (struct gap){CW_STATUS_UNSUPPORTED, reason ? reason : "some cores have no such event",
                        "Keep the program on one kind of core, as with -C K0."};
}
