#include "listings.h"

#include <string.h>

#include "blocks.h"
#include "counting.h"
#include "events/catalog_parts.h"
#include "events/inventory.h"
#include "support/file.h"
#include "support/text.h"

#define CORE_OPTIONS "EDGEDETECT|THRESHOLD|INVERT|KERNEL"

enum { FIXED_COUNTERS = 3, ENERGY_COUNTERS = 5 };

static void add_group(struct block *list, struct catalog *catalog, const char *name_or_path)
{
    struct group_file file;
    int found = catalog_find_group(catalog, &lasting, name_or_path, &file);
    if (found < 0)
        say_error("%s", cw_last_error());
    for (size_t i = 0; found > 0 && i < list->row_count; i++)
        found = strcmp(list->rows[i].items[0], file.name) != 0;
    if (found > 0)
        texts_add(block_add_row(list, text_printable(&lasting, file.name)),
                  text_printable(&lasting, file.summary ? file.summary : ""));
}

void list_groups(struct catalog *catalog, const struct cpu_facts *facts)
{
    struct block list = {0};
    const char **names, *folder = configured_group_folder(facts);
    size_t count, width = 0;
    if (folder && file_list(&lasting, folder, &names, &count) >= 0)
        for (size_t i = 0; i < count; i++)
            if (text_ends_with(names[i], ".txt"))
                add_group(&list, catalog, PHRASE("%s/%s", folder, names[i]));
    or_die(inventory_groups(catalog, &lasting, &names, &count));
    for (size_t i = 0; i < count; i++)
        add_group(&list, catalog, names[i]);
    for (size_t i = 0; i < list.row_count; i++)
        width = strlen(list.rows[i].items[0]) > width ? strlen(list.rows[i].items[0]) : width;
    printf("%*s\tDescription\n" DASHES, (int)width, "Group name");
    for (size_t i = 0; i < list.row_count; i++)
        printf("%*s\t%s\n", (int)width, list.rows[i].items[0], list.rows[i].items[1]);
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
    if (entry->origin != NAME_CPU_FILE && entry->origin != NAME_LIBPFM)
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
