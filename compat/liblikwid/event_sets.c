/* Adding event sets, and what they are called. */
#include "event_sets.h"

#include <corewise/counters.h>

#include "events/plan.h"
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

/* "EVENT:PMC0" is the event EVENT on the counter PMC0. One without a counter is its own. */
static int name_events(struct event_set *set)
{
    struct arena *arena = &set->arena;
    set->event_names = ARENA_NEW(arena, char *, set->group.event_count);
    set->counter_names = ARENA_NEW(arena, char *, set->group.event_count);
    if (!set->event_names || !set->counter_names)
        return error_no_memory();
    for (size_t i = 0; i < set->group.event_count; i++) {
        const struct event *event = &set->group.events[i];
        char *name = set->event_names[i] = arena_strdup(arena, event->name);
        if (!name)
            return error_no_memory();
        char *colon = event->alias ? strchr(name, ':') : NULL;
        if (colon)
            *colon = '\0';
        set->counter_names[i] = colon ? colon + 1 : event->alias ? (char *)event->alias : name;
    }
    return 0;
}

/* LIKWID has another name for the wall time, and no metric at all for a list of events. */
static void name_metrics(struct group *group)
{
    size_t runtime = group_find_metric(group, "Runtime [s]");
    if (runtime == NO_INDEX)
        return;
    group->metrics[runtime].name = "Runtime (RDTSC) [s]";
    if (group->metric_count == 1 && group->is_event_list)
        group->metric_count = 0;
}

static int fill_set(struct event_set *set, const struct group *group, const char *text)
{
    TRY(group_copy(&set->arena, &set->group, group));
    name_metrics(&set->group);
    TRY(name_events(set));
    return (set->text = arena_strdup(&set->arena, text)) ? 0 : error_no_memory();
}

static int add_set(const struct group *group, const char *text)
{
    struct event_set *set = ARENA_NEW(&perfmon.arena, struct event_set, 1), **slot = NULL;
    if (!set)
        return error_no_memory();
    if (fill_set(set, group, text) < 0 ||
        !(slot = ARENA_APPEND(&perfmon.arena, perfmon.sets, perfmon.set_count))) {
        arena_release(&set->arena);
        return error_no_memory();
    }
    *slot = set;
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
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    for (int i = 0; i < cpu_count; i++)
        if (!machine_cpu(machine, (unsigned)cpus[i]))
            return error_set(EINVAL, "CPU %d is absent or offline", cpus[i]);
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

static int plan_and_add(const char *events)
{
    if (!perfmon.cpus.count || !events)
        return error_set(EINVAL, "it needs perfmon_init first, and a group or events");
    const struct cw_machine *machine;
    struct catalog *catalog;
    struct plan *plan;
    TRY(layer_machine(&machine));
    TRY(catalog_load(machine, &catalog));
    struct plan_request request = {.groups = &events, .group_count = 1, .cpus = &perfmon.cpus};
    int status = plan_make(catalog, &request, &plan);
    if (status >= 0) {
        status = add_set(plan->groups, events);
        plan_free(plan);
    }
    catalog_free(catalog);
    return status;
}

int perfmon_addEventSet(const char *events)
{
    LOCK_LAYER();
    return reported("add the event set", plan_and_add(events));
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

static int take_description(const struct cw_name *name, void *context)
{
    struct event_set *set = context;
    if (strcmp(name->name, set->group.name) != 0)
        return 0;
    set->description = arena_strdup(&set->arena, name->description);
    return 1;
}

char *perfmon_getGroupInfoLong(int group)
{
    LOCK_LAYER();
    struct event_set *set = event_set_at(group);
    if (set && !set->description)
        cw_counters_list(CW_NAME_GROUP, take_description, set);
    return set && set->description ? set->description : perfmon_getGroupInfoShort(group);
}

static bool has_event(int group, int event)
{
    return event >= 0 && event < perfmon_getNumberOfEvents(group);
}

char *perfmon_getEventName(int group, int event)
{
    LOCK_LAYER();
    return has_event(group, event) ? event_set_at(group)->event_names[event] : NULL;
}

char *perfmon_getCounterName(int group, int event)
{
    LOCK_LAYER();
    return has_event(group, event) ? event_set_at(group)->counter_names[event] : NULL;
}

char *perfmon_getMetricName(int group, int metric)
{
    LOCK_LAYER();
    if (metric < 0 || metric >= perfmon_getNumberOfMetrics(group))
        return NULL;
    return (char *)event_set_group(group)->metrics[metric].name;
}
