/* The names that event sets and monitors take. */
#include <corewise/counters.h>

#include "counting/layer_calls.h"
#include "events/inventory.h"
#include "support/error.h"

struct name_offer {
    struct arena arena;
    struct catalog *catalog;
    enum cw_name_kind kind;
    int (*visit)(const struct cw_name *name, void *context);
    void *context;
    int verdict; /* the visitor's, which ends the walk unless it is 0 */
};

static int offer(struct name_offer *walk, const char *name, const char *summary,
                 const char *description)
{
    struct cw_name entry = {name, summary ? summary : "", description ? description : ""};
    walk->verdict = walk->visit(&entry, walk->context);
    return walk->verdict ? -ECANCELED : 0;
}

/* A broken file is listed too: opening the group tells what is wrong with it. */
static int offer_groups(struct name_offer *walk)
{
    const char **names;
    size_t count;
    TRY(inventory_groups(walk->catalog, &walk->arena, &names, &count));
    for (size_t i = 0; i < count; i++) {
        struct group_file file;
        if (catalog_find_group(walk->catalog, &walk->arena, names[i], &file) <= 0)
            file = (struct group_file){0};
        TRY(offer(walk, names[i], file.summary, file.description));
    }
    return 0;
}

static int offer_entry(void *context, const struct event_entry *entry)
{
    struct name_offer *walk = context;
    if (entry->origin == NAME_QUANTITY)
        return walk->kind == CW_NAME_QUANTITY ? offer(walk, entry->name, entry->about, NULL) : 0;
    return walk->kind == CW_NAME_EVENT && entry->origin != NAME_METRIC
               ? offer(walk, entry->name, entry->about, NULL)
               : 0;
}

int cw_counters_list(enum cw_name_kind kind,
                     int (*visit)(const struct cw_name *name, void *context), void *context)
{
    if (kind == LAYER_CALLS_KIND && !visit && context) {
        *(const struct layer_calls **)context = &layer_calls;
        return 0;
    }
    if ((unsigned)kind > CW_NAME_EVENT || !visit)
        return error_set(EINVAL, "cw_counters_list needs a known kind and a function to call");
    struct cw_machine *machine;
    TRY(machine_load(NULL, MACHINE_WHOLE_CPUSET, &machine));
    struct name_offer walk = {.kind = kind, .visit = visit, .context = context};
    int status = catalog_load(machine, &walk.catalog);
    if (status >= 0) {
        status = kind == CW_NAME_GROUP
                     ? offer_groups(&walk)
                     : inventory_names(walk.catalog, &walk.arena, offer_entry, &walk);
        catalog_free(walk.catalog);
    }
    arena_release(&walk.arena);
    machine_free(machine);
    return walk.verdict || status >= 0 ? walk.verdict : status;
}
