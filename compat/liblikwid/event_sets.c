/* The perfmon calls that add event sets and name their events and metrics. */
#include "event_sets.h"

#include "events/plan.h"
#include "group_folders.h"
#include "likwid.h"
#include "markers.h"

struct perfmon perfmon;

struct event_set *event_set_at(int index)
{
    return (size_t)index < perfmon.set_count ? perfmon.sets[index] : NULL;
}

const struct group *event_set_group(int index)
{
    return event_set_at(index) ? &event_set_at(index)->group : NULL;
}

static int fill_set(struct event_set *set, const struct group *original, const char *text)
{
    struct group *group = &set->group;
    TRY(group_copy(&set->arena, group, original));
    group->metric_count = labelled_metric_count(group);
    set->labels = ARENA_NEW(&set->arena, struct event_label, group->event_count);
    if (!set->labels || !(set->text = arena_strdup(&set->arena, text)))
        return error_no_memory();
    for (size_t i = 0; i < group->event_count; i++) {
        struct event_label *label = &set->labels[i];
        *label = label_event(&set->arena, &group->events[i]);
        if (!label->event)
            return error_no_memory();
        /* Clients print the counter, so an event that has none stands for its own. */
        label->counter = label->counter ? label->counter : label->event;
    }
    return 0;
}

static int add_set(const struct group *group, const char *text)
{
    struct event_set *set = ARENA_NEW(&perfmon.arena, struct event_set, 1);
    if (!set)
        return error_no_memory();
    if (fill_set(set, group, text) < 0 ||
        ARENA_PUSH(&perfmon.arena, perfmon.sets, perfmon.set_count, set) < 0) {
        arena_release(&set->arena);
        return error_no_memory();
    }
    return (int)perfmon.set_count - 1;
}

static void drop_all(void)
{
    perfmon_destroyMarkerResults();
    for (size_t i = 0; i < perfmon.set_count; i++) {
        counting_close(perfmon.sets[i]);
        arena_release(&perfmon.sets[i]->arena);
    }
    arena_release(&perfmon.arena);
    perfmon = (struct perfmon){0};
}

static int use_cpus(const void *cpus, size_t count)
{
    if (!(perfmon.cpus.cpus = arena_copy(&perfmon.arena, cpus, count, sizeof(unsigned))))
        return error_no_memory();
    perfmon.cpus.count = count;
    return 0;
}

int event_sets_adopt(const struct cpu_list *cpus, const struct group *groups,
                     const char *const *texts, size_t count)
{
    if (perfmon.marker_set_count && perfmon.set_count == perfmon.marker_set_count)
        drop_all();
    if (!perfmon.cpus.count)
        TRY(use_cpus(cpus->cpus, cpus->count));
    perfmon.first_marker_set = perfmon.set_count;
    perfmon.marker_set_count = count;
    perfmon.active = NULL;
    for (size_t i = 0; i < count; i++)
        TRY(add_set(&groups[i], texts[i]));
    return 0;
}

static int initialize(int cpu_count, const int *cpus)
{
    if (cpu_count <= 0 || !cpus)
        return error_set(EINVAL, "it needs at least one CPU");
    const struct machine_cpu *place;
    for (int i = 0; i < cpu_count; i++)
        TRY(layer_cpu(cpus[i], &place));
    return use_cpus(cpus, (size_t)cpu_count);
}

int perfmon_init(int cpu_count, const int *cpus)
{
    LOCK_LAYER();
    return perfmon.cpus.count ? 0 : reported("initialize perfmon", initialize(cpu_count, cpus));
}

void perfmon_finalize(void)
{
    LOCK_LAYER();
    if (!markers_are_on) {
        drop_all();
        return;
    }
    for (size_t i = 0; i < perfmon.set_count; i++)
        counting_close(perfmon.sets[i]);
}

static int plan_and_add(struct catalog *catalog, struct arena *arena, const char *events)
{
    struct plan *plan;
    TRY(group_locate(catalog, arena, get_configuration()->groupPath, &events));
    struct plan_request request = {.groups = &events, .group_count = 1, .cpus = &perfmon.cpus};
    TRY(plan_make(catalog, &request, &plan));
    int index = add_set(plan->groups, events);
    plan_free(plan);
    return index;
}

static int add_event_set(const char *events)
{
    if (!perfmon.cpus.count || !events)
        return error_set(EINVAL, "it needs perfmon_init first, and a group or events");
    struct catalog *catalog;
    TRY(layer_catalog(&catalog));
    struct arena arena = {0};
    int index = plan_and_add(catalog, &arena, events);
    arena_release(&arena);
    catalog_free(catalog);
    return index;
}

int perfmon_addEventSet(const char *events)
{
    LOCK_LAYER();
    return reported("add the event set", add_event_set(events));
}

int perfmon_getNumberOfGroups(void)
{
    LOCK_LAYER();
    return perfmon.cpus.count ? (int)perfmon.set_count : -EINVAL;
}

int perfmon_getNumberOfThreads(void)
{
    LOCK_LAYER();
    return perfmon.cpus.count ? (int)perfmon.cpus.count : -EINVAL;
}

int perfmon_getNumberOfEvents(int group)
{
    LOCK_LAYER();
    return event_set_at(group) ? (int)event_set_group(group)->event_count : 0;
}

int perfmon_getNumberOfMetrics(int group)
{
    LOCK_LAYER();
    return event_set_at(group) ? (int)event_set_group(group)->metric_count : 0;
}

char *perfmon_getGroupName(int group)
{
    LOCK_LAYER();
    return event_set_at(group) ? (char *)event_set_group(group)->name : NULL;
}

char *perfmon_getGroupInfoShort(int group)
{
    LOCK_LAYER();
    const struct group *found = event_set_group(group);
    return found ? (char *)(found->summary ? found->summary : found->name) : NULL;
}

static void find_description(struct event_set *set)
{
    struct catalog *catalog;
    struct group_file file;
    if (layer_catalog(&catalog) < 0)
        return;
    if (catalog_find_group(catalog, &set->arena, set->text, &file) > 0 && file.description)
        set->description = arena_strdup(&set->arena, file.description);
    catalog_free(catalog);
}

char *perfmon_getGroupInfoLong(int group)
{
    LOCK_LAYER();
    struct event_set *set = event_set_at(group);
    if (set && !set->description)
        find_description(set);
    return set && set->description ? set->description : perfmon_getGroupInfoShort(group);
}

static bool has_event(int group, int event)
{
    return event >= 0 && event < perfmon_getNumberOfEvents(group);
}

char *perfmon_getEventName(int group, int event)
{
    LOCK_LAYER();
    return has_event(group, event) ? (char *)event_set_at(group)->labels[event].event : NULL;
}

char *perfmon_getCounterName(int group, int event)
{
    LOCK_LAYER();
    return has_event(group, event) ? (char *)event_set_at(group)->labels[event].counter : NULL;
}

char *perfmon_getMetricName(int group, int metric)
{
    LOCK_LAYER();
    if (metric < 0 || metric >= perfmon_getNumberOfMetrics(group))
        return NULL;
    return (char *)label_metric(&event_set_group(group)->metrics[metric]);
}
