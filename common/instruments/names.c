/* The names that event sets and monitors take. */
#include <corewise/counters.h>

#include "events/inventory.h"
#include "support/error.h"

struct tour {
    struct arena arena;
    struct catalog *catalog;
    enum cw_name_kind kind;
    int (*visit)(const struct cw_name *name, void *context);
    void *context;
    int verdict; /* the visitor's, which ends the tour unless it is 0 */
};

static int offer(struct tour *tour, const char *name, const char *summary, const char *description)
{
    struct cw_name entry = {name, summary ? summary : "", description ? description : ""};
    tour->verdict = tour->visit(&entry, tour->context);
    return tour->verdict ? -ECANCELED : 0;
}

/* A broken file is listed too: opening the group tells what is wrong with it. */
static int offer_groups(struct tour *tour)
{
    const char **names;
    size_t count;
    TRY(inventory_groups(tour->catalog, &tour->arena, &names, &count));
    for (size_t i = 0; i < count; i++) {
        struct group_file file;
        if (catalog_find_group(tour->catalog, &tour->arena, names[i], &file) <= 0)
            file = (struct group_file){0};
        TRY(offer(tour, names[i], file.summary, file.description));
    }
    return 0;
}

static int offer_entry(void *context, const struct event_entry *entry)
{
    struct tour *tour = context;
    if (entry->origin == NAME_QUANTITY)
        return tour->kind == CW_NAME_QUANTITY ? offer(tour, entry->name, entry->about, NULL) : 0;
    return tour->kind == CW_NAME_EVENT ? offer(tour, entry->name, entry->about, NULL) : 0;
}

int cw_counters_list(enum cw_name_kind kind,
                     int (*visit)(const struct cw_name *name, void *context), void *context)
{
    if ((unsigned)kind > CW_NAME_EVENT || !visit)
        return error_set(EINVAL, "cw_counters_list needs a known kind and a function to call");
    struct cw_machine *machine;
    TRY(machine_load(NULL, MACHINE_WHOLE_CPUSET, &machine));
    struct tour tour = {.kind = kind, .visit = visit, .context = context};
    int status = catalog_load(machine, &tour.catalog);
    if (status >= 0) {
        status = kind == CW_NAME_GROUP
                     ? offer_groups(&tour)
                     : inventory_names(tour.catalog, &tour.arena, offer_entry, &tour);
        catalog_free(tour.catalog);
    }
    arena_release(&tour.arena);
    machine_free(machine);
    return tour.verdict || status >= 0 ? tour.verdict : status;
}
