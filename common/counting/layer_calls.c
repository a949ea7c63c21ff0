#include "counting/layer_calls.h"

#include <pthread.h>

#include "events/catalog_contents.h"
#include "events/generic.h"
#include "events/inventory.h"
#include "support/error.h"

static pthread_mutex_t catalog_lock = PTHREAD_MUTEX_INITIALIZER;
static struct catalog *catalog;

static void lock(void)
{
    pthread_mutex_lock(&catalog_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&catalog_lock);
}

static void guard_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* Holds the lock, also if it fails. */
static int take_catalog(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct cw_machine *machine;
    pthread_once(&once, guard_forks);
    lock();
    if (catalog)
        return 0;
    TRY(event_set_machine(&machine));
    return catalog_load(machine, &catalog);
}

static int open_set(const struct event_set_request *request, struct cw_counters **set)
{
    struct event_set_request with_catalog = *request;
    int status = take_catalog();
    with_catalog.catalog = catalog;
    if (status >= 0)
        status = event_set_open(&with_catalog, set);
    unlock();
    return status;
}

static const char *about_line(const char *line, const struct batch *batch)
{
    const char *about = inventory_about(catalog, line);
    const struct cpu_event *defined = cpu_model_event(&catalog->model, line);
    if (about || (defined && defined->about))
        return about ? about : defined->about;
    for (const struct generic_event *event = generic_events; batch && event->name; event++)
        if (event->type == batch->counters->type && event->config == batch->counters->config)
            return event->about;
    return NULL;
}

static int gather_facts(struct arena *arena, const struct plan *plan, const char *name,
                        struct name_facts *facts)
{
    struct group group;
    TRY(group_copy(arena, &group, plan->groups));
    bool is_metric = group.metric_count > 1; /* the runtime is always there */
    if (!group.is_event_list || (strpbrk(name, ",*?[") && (is_metric || group.event_count > 1)))
        return error_set(ENOENT, "%.200s is a group or a list, and not one event", name);
    const struct batch *batch = plan_batch_of(plan, 0, 0);
    const struct derived *quantity = group.quantity_count ? group.quantities : NULL;
    *facts = (struct name_facts){
        .line = is_metric ? group.metrics->name : group.events->name,
        .unit = is_metric ? NULL : group.events->unit,
        .note = quantity    ? quantity->note
                : is_metric ? group.metrics->note
                            : group.events->note,
        .formula =
            quantity && quantity_lone_event(quantity) == NO_INDEX ? quantity->formula.text : NULL,
        .is_shared = group.event_count && group.events->shared,
        .needs_no_pmu = batch && batch->kind != BATCH_CORE && batch->kind != BATCH_SHARED,
        .has_gap = quantity && quantity->gap.status,
    };
    for (size_t i = 0; i < group.event_count; i++) {
        facts->has_gap |= group.events[i].gap.status != CW_STATUS_NONE;
        TRY(ARENA_PUSH(arena, facts->events, facts->event_count, group.events[i].name));
    }
    /* The catalog lasts, and its texts with it. */
    facts->about = about_line(facts->line, batch);
    return 0;
}

static int describe(struct arena *arena, const char *name, struct name_facts *facts)
{
    struct plan *plan = NULL;
    int status = take_catalog();
    if (status >= 0)
        status = plan_make(catalog, &(struct plan_request){&name, .group_count = 1}, &plan);
    if (status >= 0)
        status = gather_facts(arena, plan, name, facts);
    unlock();
    plan_free(plan);
    return status;
}

struct listing_walk {
    struct arena *arena;
    struct name_listing *listing;
};

static int list_entry(void *context, const struct event_entry *entry)
{
    const struct listing_walk *walk = context;
    if (entry->origin == NAME_QUANTITY || entry->origin == NAME_METRIC)
        return 0;
    struct listed_name listed = {arena_strdup(walk->arena, entry->name),
                                 entry->about ? arena_strdup(walk->arena, entry->about) : NULL};
    return listed.name
               ? ARENA_PUSH(walk->arena, walk->listing->events, walk->listing->event_count, listed)
               : error_no_memory();
}

static int fill_listing(struct arena *arena, struct name_listing *listing)
{
    struct pmu_list all = {0};
    *listing = (struct name_listing){0};
    TRY(inventory_names(catalog, arena, list_entry, &(struct listing_walk){arena, listing}));
    TRY(pmus_matching(&catalog->pmus, arena, "*", &all));
    for (size_t i = 0; i < all.count; i++) {
        const struct pmu *pmu = all.items[i];
        TRY(pmu_is_shared(pmu)
                ? ARENA_PUSH(arena, listing->shared_pmus, listing->shared_pmu_count, pmu->name)
                : ARENA_PUSH(arena, listing->core_pmus, listing->core_pmu_count, pmu->name));
    }
    return 0;
}

static int list(struct arena *arena, struct name_listing *listing)
{
    int status = take_catalog();
    if (status >= 0)
        status = fill_listing(arena, listing);
    unlock();
    return status;
}

const struct layer_calls layer_calls = {
    .last_error = cw_last_error,
    .load_machine = machine_load,
    .machine = event_set_machine,
    .open = open_set,
    .read_plain = event_set_read_plain,
    .awaits_turns = event_set_awaits_turns,
    .describe = describe,
    .list = list,
};
