#include "listings.h"

#include <string.h>

#include "counting.h"
#include "events/catalog_contents.h"
#include "events/inventory.h"
#include "events/likwid_names.h"
#include "group_folders.h"
#include "support/text.h"

#define CORE_OPTIONS "EDGEDETECT|THRESHOLD|INVERT|KERNEL"

enum { FIXED_COUNTERS = 3, ENERGY_COUNTERS = 5 };

void list_groups(struct catalog *catalog)
{
    struct group_files groups = {0};
    or_die(groups_add_all(catalog, &lasting, configured_group_path(&lasting), &groups));
    for (size_t i = 0; i < groups.complaint_count; i++)
        say_error("%s", groups.complaints[i]);
    int width = 0;
    for (struct group_file *file = groups.items; file < groups.items + groups.count; file++) {
        file->name = allocated(text_printable(&lasting, file->name));
        file->summary = allocated(text_printable(&lasting, file->summary ? file->summary : ""));
        width = (int)strlen(file->name) > width ? (int)strlen(file->name) : width;
    }
    printf("%*s\tDescription\n" DASHES, width, "Group name");
    for (size_t i = 0; i < groups.count; i++)
        printf("%*s\t%s\n", width, groups.items[i].name, groups.items[i].summary);
}

void describe_groups(const struct run_request *request)
{
    for (size_t i = 0; i < request->plan.group_count; i++) {
        struct group_file file;
        if (!or_die(catalog_find_group(request->catalog, &lasting, request->plan.groups[i], &file)))
            die("there is no group %s; -a lists them", request->plan.groups[i]);
        printf("Group %s:\n%s\n", file.name, file.description ? file.description : "");
    }
}

/* LIKWID's word for a PMU's counters, such as "MBOX", or NULL. */
static const char *counter_kind(const struct pmu_class *class)
{
    return class && class->likwid ? PHRASE("%.*s", (int)strcspn(class->likwid, ","), class->likwid)
                                  : NULL;
}

static void add_counters(struct texts *lines, const char *prefix, unsigned count, const char *about)
{
    for (unsigned i = 0; i < count; i++)
        texts_add(lines, PHRASE("%s%u, %s", prefix, i, about));
}

void list_counters(struct catalog *catalog)
{
    struct texts lines = {0};
    or_die(catalog_need(catalog, CATALOG_PMUS));
    const struct pmu_class *core =
        catalog->cores.count ? catalog_class_of(catalog, catalog->cores.items[0]) : NULL;
    if (core && strcmp(catalog->machine->identity.vendor, "GenuineIntel") == 0)
        add_counters(&lines, "FIXC", FIXED_COUNTERS, "Fixed counters, KERNEL");
    if (core)
        add_counters(&lines, "PMC", core->counters, "General counters of a core, " CORE_OPTIONS);
    const struct pmu_class *previous = NULL;
    for (size_t i = 0, box = 0; i < catalog->pmus.count; i++) {
        const struct pmu *pmu = &catalog->pmus.items[i];
        const struct pmu_class *class = catalog_class_of(catalog, pmu);
        const char *kind = counter_kind(class);
        if (!kind || pmu->core)
            continue;
        box = class == previous ? box + 1 : 0;
        previous = class;
        bool is_boxed = strchr("0123456789", pmu->name[strlen(pmu->name) - 1]) && class->counters;
        add_counters(&lines, is_boxed ? PHRASE("%s%zuC", kind, box) : kind,
                     strcmp(kind, "PWR") == 0 ? ENERGY_COUNTERS : class->counters, pmu->name);
    }
    printf("This architecture has %zu counters.\nCounter tags(name, type<, options>):\n",
           lines.count);
    for (size_t i = 0; i < lines.count; i++)
        puts(lines.items[i]);
    puts("\n\n");
}

static int collect_names(void *names, const struct event_entry *entry)
{
    if (entry->origin != NAME_CPU_FILE && entry->origin != NAME_TABLE &&
        entry->origin != NAME_LIBPFM)
        return 0;
    texts_add(names, PHRASE("%s", entry->name));
    char *aliases = entry->aliases ? allocated(arena_strdup(&lasting, entry->aliases)) : NULL;
    for (const char *alias; (alias = strsep(&aliases, ","));)
        texts_add(names, alias);
    return 0;
}

/* The event's line under LIKWID's spelling, if it can be counted under that. */
static void add_event(struct texts *lines, struct catalog *catalog, const char *name)
{
    struct plan *plan;
    if (plan_make(catalog, &(struct plan_request){&name, .group_count = 1}, &plan) < 0)
        return;
    const char *kind = NULL;
    for (size_t i = 0; plan->batch_count && i < catalog->pmus.count; i++)
        if (strcmp(catalog->pmus.items[i].name, plan->batches->pmu) == 0)
            kind = counter_kind(catalog_class_of(catalog, &catalog->pmus.items[i]));
    for (size_t i = 0; kind && i < lines->count; i++)
        if (text_starts_with(lines->items[i], name) && lines->items[i][strlen(name)] == ',')
            kind = NULL;
    if (kind) {
        /* A leader that the plan added comes first. */
        unsigned code = (unsigned)plan->batches->counters[plan->batches->counter_count - 1].config;
        texts_add(lines, PHRASE("%s, 0x%X, 0x%X, %s", name, code & 0xFF, code >> 8 & 0xFF, kind));
    }
    plan_free(plan);
}

void list_events(struct catalog *catalog, const char *part)
{
    struct texts names = {0}, lines = {0};
    or_die(inventory_names(catalog, &lasting, collect_names, &names));
    struct likwid_name *own;
    size_t own_count;
    or_die(likwid_names_find(catalog, &lasting, NULL, &own, &own_count));
    for (size_t i = 0; i < own_count; i++)
        texts_add(&names, own[i].name);
    for (size_t i = 0; i < names.count; i++) {
        char *name = (char *)names.items[i];
        for (char *joint = name; (joint = strpbrk(joint, ".:"));)
            *joint = '_';
        if (!part || strcasestr(name, part))
            add_event(&lines, catalog, name);
    }
    if (part)
        printf("Found %zu event(s) with search key %s:\n", lines.count, part);
    else
        printf("This architecture has %zu events.\n"
               "Event tags (tag, id, umask, counters<, options>):\n",
               lines.count);
    for (size_t i = 0; i < lines.count; i++)
        puts(lines.items[i]);
}

void print_cpu(const struct cpu_facts *facts)
{
    printf(DASHES "CPU name:\t%s\nCPU type:\t%s\nCPU clock:\t%s\n", facts->name, facts->type,
           clock_phrase(0, 2));
}

void print_cpu_info(const struct cw_machine *machine, const struct cpu_facts *facts)
{
    const struct cpu_identity *cpu = &machine->identity;
    print_cpu(facts);
    printf("CPU family:\t%u\nCPU model:\t%u\nCPU short:\t%s\nCPU stepping:\t%u\n"
           "CPU arch:\t%s\n" DASHES,
           cpu->family, cpu->model, facts->short_name ? facts->short_name : "unknown",
           cpu->stepping, cpu->architecture);
}
