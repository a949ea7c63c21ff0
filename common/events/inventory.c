#include "events/inventory.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "events/pfm.h"
#include "events/sensor.h"
#include "support/error.h"
#include "support/text.h"

int inventory_cpu(struct catalog *catalog, struct arena *arena, struct cpu_description *cpu)
{
    TRY(catalog_need(catalog, CATALOG_PMUS));
    *cpu = (struct cpu_description){
        .title = catalog->match.title,
        .file = catalog->match.file ? catalog->match.file->path : NULL,
        .checked = catalog->model.checked,
        .likwid = catalog->match.likwid,
        .pmus = ARENA_NEW(arena, const char *, catalog->pmus.count),
        .pmu_count = catalog->pmus.count,
        .assumed = catalog->pmus.assumed,
        .watchdog = catalog->watchdog,
    };
    if (!cpu->pmus)
        return error_no_memory();
    for (size_t i = 0; i < cpu->pmu_count; i++)
        cpu->pmus[i] = catalog->pmus.items[i].name;
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

int inventory_groups(struct catalog *catalog, struct arena *arena, const char ***names,
                     size_t *count)
{
    TRY(catalog_need(catalog, CATALOG_LIKWID_GROUPS));
    const struct data_files *groups = &catalog->groups;
    if (!(*names = ARENA_NEW(arena, const char *, groups->count)))
        return error_no_memory();
    for (size_t i = 0; i < groups->count; i++)
        (*names)[i] = groups->items[i].name;
    qsort(*names, groups->count, sizeof **names, compare_names);
    *count = 0;
    for (size_t i = 0; i < groups->count; i++)
        if (!*count || strcasecmp((*names)[i], (*names)[*count - 1]) != 0)
            (*names)[(*count)++] = (*names)[i];
    return 0;
}

const char *inventory_about(struct catalog *catalog, const char *name)
{
    const struct table *table = &catalog->tables.parsed;
    for (size_t i = 0; i < table->metric_count; i++) {
        if (!text_starts_with(name, table->metrics[i].name))
            continue;
        const char *title = table_metric_title(&catalog->arena, &table->metrics[i]);
        if (title && strcmp(title, name) == 0)
            return table->metrics[i].about;
    }
    for (size_t i = 0; i < table->event_count; i++)
        if (strcasecmp(table->events[i].name, name) == 0 &&
            !cpu_model_quantity(&catalog->model, name))
            return table->events[i].about;
    const struct quantity *quantity = cpu_model_quantity(&catalog->model, name);
    return quantity ? quantity->about : NULL;
}

struct name_walk {
    struct catalog *catalog;
    struct arena *arena;
    event_visitor *visit;
    void *context;
};

static int visit_entry(const struct name_walk *walk, struct event_entry entry)
{
    return entry.name ? walk->visit(walk->context, &entry) : error_no_memory();
}

static int visit_defined(const struct name_walk *walk)
{
    const struct cpu_model *model = &walk->catalog->model;
    for (size_t i = 0; i < model->quantity_count; i++) {
        const struct quantity *quantity = &model->quantities[i];
        if (*quantity->name != '_')
            TRY(visit_entry(walk, (struct event_entry){NAME_QUANTITY, quantity->name,
                                                       .about = quantity->about}));
    }
    for (const struct generic_event *event = generic_events; event->name; event++)
        TRY(visit_entry(walk,
                        (struct event_entry){NAME_GENERIC, event->name,
                                             event->type == SENSOR_TYPE          ? "sensor"
                                             : generic_event_needs_no_pmu(event) ? "software"
                                                                                 : NULL,
                                             .aliases = event->other_name, .about = event->about}));
    for (size_t i = 0; i < model->event_count; i++) {
        const struct cpu_event *event = &model->events[i];
        if (event->terms)
            TRY(visit_entry(walk, (struct event_entry){
                                      NAME_CPU_FILE, event->name,
                                      cpu_model_class(model, event->label)->pattern, event->terms,
                                      event->aliases, event->about, event->source}));
    }
    return 0;
}

static bool is_in_cpu_file(const struct cpu_model *model, const struct table_event *event)
{
    const struct cpu_event *defined = cpu_model_event(model, event->name);
    return defined && defined->terms;
}

static int visit_table(const struct name_walk *walk)
{
    struct tables *tables = &walk->catalog->tables;
    struct table all;
    size_t described;
    TRY(tables_list_events(tables, walk->arena, &all, &described));
    for (size_t i = 0; i < all.event_count; i++) {
        const struct table_event *event = &all.events[i];
        if (!is_in_cpu_file(&walk->catalog->model, event))
            TRY(visit_entry(walk,
                            (struct event_entry){
                                NAME_TABLE, event->name, event->pmus ? event->pmus : "cpu",
                                event->terms, .about = event->about,
                                .source = i < described ? tables->folder : builtin_table_origin}));
    }
    return 0;
}

static int visit_metrics(const struct name_walk *walk)
{
    const struct table *table = &walk->catalog->tables.parsed;
    for (size_t i = 0; i < table->metric_count; i++) {
        const struct table_metric *metric = &table->metrics[i];
        TRY(visit_entry(
            walk, (struct event_entry){NAME_METRIC,
                                       arena_printf(walk->arena, METRIC_PREFIX "%s", metric->name),
                                       metric->pmus, .aliases = metric->groups,
                                       .about = metric->about, .source = metric->path}));
    }
    return 0;
}

/* The boxes of a unit have the same events, so the first stands for all. */
static int visit_sysfs(const struct name_walk *walk)
{
    const struct pmus *pmus = &walk->catalog->pmus;
    const char *family = NULL;
    for (const struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
        if (family && pmu_name_matches(family, pmu->name))
            continue;
        if (!(family = arena_strndup(walk->arena, pmu->name, pmu_family_length(pmu->name))))
            return error_no_memory();
        const char **names;
        size_t count;
        pmu_list_names(pmu, walk->arena, "events", &names, &count);
        for (size_t i = 0; i < count; i++)
            TRY(visit_entry(walk,
                            (struct event_entry){
                                NAME_SYSFS, arena_printf(walk->arena, "%s/%s/", family, names[i]),
                                family, .terms = pmu_read(pmu, walk->arena, "events", names[i])}));
    }
    return 0;
}

static int visit_pfm(void *walk, const char *pmu, const char *name, const char *about)
{
    return visit_entry(walk, (struct event_entry){NAME_LIBPFM, name, pmu, .about = about});
}

int inventory_names(struct catalog *catalog, struct arena *arena, event_visitor *visit,
                    void *context)
{
    struct name_walk walk = {catalog, arena, visit, context};
    TRY(catalog_need(catalog, CATALOG_TABLES));
    TRY(visit_defined(&walk));
    TRY(visit_table(&walk));
    TRY(visit_sysfs(&walk));
    TRY(pfm_for_each(catalog, visit_pfm, &walk));
    return visit_metrics(&walk);
}

static int offer_event(void *suggestion, const struct event_entry *entry)
{
    suggestion_offer(suggestion, entry->name);
    return 0;
}

void inventory_suggest(struct catalog *catalog, struct arena *arena, struct suggestion *suggestion)
{
    (void)inventory_names(catalog, arena, offer_event, suggestion);
}
