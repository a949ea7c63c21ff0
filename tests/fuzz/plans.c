/* All that goes into a plan: event strings, group and CPU files, tables, and sysfs. */
#include <string.h>

#include "events/catalog_contents.h"
#include "events/table_map.h"
#include "fuzz.h"
#include "support/text.h"

static void check_plan(const struct plan *plan)
{
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        PROMISE(batch->group < plan->group_count && batch->counter_count);
        for (size_t i = 0; i < batch->counter_count; i++)
            PROMISE(batch->counters[i].event < plan->groups[batch->group].event_count);
    }
    for (const struct group *group = plan->groups; group < plan->groups + plan->group_count;
         group++)
        for (size_t i = 0; i < group->metric_count; i++)
            metric_gap(group, &group->metrics[i]);
}

static void try_plan(struct catalog *catalog, const char *typed)
{
    struct plan *plan;
    if (!accepted(
            plan_make(catalog, &(struct plan_request){.groups = &typed, .group_count = 1}, &plan)))
        return;
    check_plan(plan);
    plan_free(plan);
}

/* Kept from input to input, since reading the built-in files takes longer than most plans. */
static struct catalog *lasting_catalog(struct input input)
{
    static struct catalog *catalogs[SAMPLE_GPUS + 1];
    enum sample sample = input.size % LENGTH(catalogs);
    PROMISE(catalogs[sample] || catalog_load(sample_machine(sample), &catalogs[sample]) >= 0);
    PROMISE(catalog_need(catalogs[sample], CATALOG_LIKWID_GROUPS) >= 0);
    return catalogs[sample];
}

/* A path would have us read whatever file it happens to name. */
static void try_events(struct catalog *catalog, char *text)
{
    if (*text_trim(text) != '/' && !strstr(text, "../"))
        try_plan(catalog, text);
}

void fuzz_events(struct input input)
{
    try_events(lasting_catalog(input), input.text);
}

/* Gives the list with the input at its head. */
static struct data_files with_input(struct input input, struct data_files others)
{
    struct data_file *items = ARENA_NEW(input.arena, struct data_file, others.count + 1);
    PROMISE(items);
    items[0] = (struct data_file){"INPUT", "INPUT.txt", input.text};
    memcpy(items + 1, others.items, others.count * sizeof *items);
    return (struct data_files){items, others.count + 1};
}

void fuzz_group(struct input input)
{
    struct catalog *catalog = lasting_catalog(input);
    struct data_files built_in = catalog->groups;
    catalog->groups = with_input(input, built_in);
    try_plan(catalog, "INPUT");
    catalog->groups = built_in;
}

void fuzz_cpu(struct input input)
{
    struct catalog *catalog;
    PROMISE(catalog_load(sample_machine(input.size % 2), &catalog) >= 0);
    PROMISE(catalog_need(catalog, CATALOG_MATCH) >= 0);
    catalog->cpu_files = with_input(input, catalog->cpu_files);
    if (accepted(cpu_match_find(input.arena, &catalog->cpu_files, &catalog->machine->identity,
                                &catalog->match))) {
        catalog->match.file = catalog->cpu_files.items;
        if (accepted(catalog_need(catalog, CATALOG_PMUS))) {
            static const char *const groups[] = {"MEM_DP", "a", "b,c", "A:PMC0,B:MBOX0C0"};
            for (size_t i = 0; i < LENGTH(groups); i++)
                try_plan(catalog, groups[i]);
        }
    }
    catalog_free(catalog);
}

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(((const struct saved_file *)a)->path, ((const struct saved_file *)b)->path);
}

/* The first line has events. Each other has a path below the PMUs' folder, a blank, and its text.
 */
void fuzz_sysfs(struct input input)
{
    struct cw_machine machine = *sample_machine(SAMPLE_SERVER);
    machine.files = NULL;
    machine.file_count = 0;
    struct lines lines = lines_of(input.text);
    char *events = lines_next(&lines);
    for (char *line; (line = lines_next(&lines));) {
        struct saved_file *file = ARENA_APPEND(input.arena, machine.files, machine.file_count);
        PROMISE(file &&
                (file->path = arena_printf(input.arena, PMU_FOLDER "/%s", strsep(&line, " "))));
        file->text = line ? line : "";
    }
    if (!machine.file_count)
        return;
    qsort(machine.files, machine.file_count, sizeof *machine.files, compare_paths);
    struct catalog *catalog;
    PROMISE(catalog_load(&machine, &catalog) >= 0);
    try_events(catalog, events);
    try_plan(catalog, "dram_bytes,package_joules,cycles");
    catalog_free(catalog);
}

/* The first line is a map file's pattern, and the rest one of perf's JSON files. */
void fuzz_table(struct input input)
{
    struct catalog *catalog;
    PROMISE(catalog_load(sample_machine(input.size % 3), &catalog) >= 0);
    PROMISE(catalog_need(catalog, CATALOG_TABLES) >= 0);
    accepted(cpu_id_matches(&catalog->machine->identity, strsep(&input.text, "\n")));
    struct table_file file = {"INPUT.json", input.text};
    struct tables *tables = &catalog->tables;
    tables->folder = "INPUT";
    tables->unparsed = &file;
    tables->file_count = 1;
    struct table all;
    size_t described;
    tables->builtin = NULL;
    if (accepted(tables_list_events(tables, input.arena, &all, &described))) {
        for (size_t i = 0; i < described && i < 8; i++)
            try_events(catalog, arena_strdup(input.arena, all.events[i].name));
        for (size_t i = 0; i < tables->parsed.metric_count && i < 8; i++)
            try_plan(catalog,
                     arena_printf(input.arena, METRIC_PREFIX "%s", tables->parsed.metrics[i].name));
    }
    catalog_free(catalog);
}
