#include "events/builder.h"

#include <string.h>

#include "events/catalog.h"
#include "events/event_text.h"
#include "events/inventory.h"
#include "events/names.h"
#include "events/pfm.h"
#include "support/text.h"

enum { MOST_TYPED_EVENTS = 1024 };

static bool count_alike(const struct encoding *a, const struct encoding *b)
{
    bool alike = a->pmu_event_count == b->pmu_event_count && a->modes == b->modes;
    for (size_t i = 0; alike && i < a->pmu_event_count; i++)
        alike = pmu_events_alike(&a->pmu_events[i], &b->pmu_events[i]);
    return alike;
}

int builder_add_event(struct group_builder *builder, const struct encoding *encoding)
{
    struct arena *scratch = builder->expander->encoder.arena;
    size_t index = group_find_event(builder->group, encoding->event.name);
    if (index != NO_INDEX && !count_alike(&builder->encodings[index], encoding))
        return error_set(EEXIST, "two different events are named %.200s; rename one",
                         encoding->event.name);
    if (index != NO_INDEX)
        return (int)index;
    TRY(ARENA_PUSH(scratch, builder->encodings, builder->encoding_count, *encoding));
    return group_add_event(builder->arena, builder->group, &encoding->event);
}

int builder_add_quantity(struct group_builder *builder, const char *name,
                         const struct expansion *expansion)
{
    size_t index = group_find_quantity(builder->group, name);
    if (index != NO_INDEX)
        return (int)index;
    for (size_t i = 0; i < expansion->event_count; i++)
        TRY(builder_add_event(builder, &expansion->events[i]));
    struct derived quantity = {
        name, {.text = expansion->formula}, .note = expansion->note, .gap = expansion->gap};
    return group_add_quantity(builder->arena, builder->group, &quantity);
}

/* A quantity and a metric of that name. Gives 0 if there is no such quantity, else 1. */
static int add_bare_quantity(struct group_builder *builder, const char *name)
{
    struct expansion expansion;
    int found = expand_quantity(builder->expander, name, &expansion);
    if (found <= 0)
        return found;
    TRY(builder_add_quantity(builder, name, &expansion));
    struct derived metric = {name,
                             .formula.text = formula_quote(builder->expander->encoder.arena, name)};
    if (!metric.formula.text)
        return error_no_memory();
    TRY(group_add_metric(builder->arena, builder->group, &metric));
    return 1;
}

static int add_runtime(struct group_builder *builder)
{
    struct derived runtime = {"Runtime [s]", .formula.text = "time"};
    return group_add_metric(builder->arena, builder->group, &runtime);
}

int build_quantity_group(struct group_builder *builder, const char *const *names, size_t count)
{
    builder->group->name = "Quantities";
    for (size_t i = 0; i < count; i++) {
        int found = add_bare_quantity(builder, names[i]);
        TRY(found);
        if (found)
            continue;
        const struct cpu_model *model = &builder->expander->encoder.catalog->model;
        struct suggestion suggestion = {.typed = names[i]};
        for (size_t j = 0; j < model->quantity_count; j++)
            suggestion_offer(&suggestion, model->quantities[j].name);
        return name_unknown("quantity", &suggestion, "measure -e lists them");
    }
    return add_runtime(builder);
}

static int refuse_name(const struct encoder *encoder, char *name, bool alone)
{
    const struct data_files *groups = &encoder->catalog->groups;
    TRY(catalog_need(encoder->catalog, CATALOG_LIKWID_GROUPS));
    if (data_file_named(groups, name))
        return error_set(EINVAL, "%s is a group; give each group a -g of its own", name);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; alone && i < groups->count; i++)
        suggestion_offer(&suggestion, groups->items[i].name);
    inventory_suggest(encoder->catalog, encoder->arena, &suggestion);
    if (!suggestion.best[0] && strchr(name, ':')) {
        struct suggestion before_colon = {
            .typed = arena_strndup(encoder->arena, name, strcspn(name, ":"))};
        if (before_colon.typed)
            inventory_suggest(encoder->catalog, encoder->arena, &before_colon);
        memcpy(suggestion.best, before_colon.best, sizeof suggestion.best);
    }
    int result = name_unknown(alone ? "group or event" : "event", &suggestion,
                              alone ? "measure -a lists the groups, and -e the events"
                                    : "measure -e lists them");
    return pfm_is_installed()
               ? result
               : error_prefix(result, "libpfm4 is not installed, so its event names are unknown");
}

static int add_listed(struct group_builder *builder, char *text, bool alone)
{
    const struct encoder *encoder = &builder->expander->encoder;
    if (!*text)
        return error_set(EINVAL, "an event's name is empty; is there a stray comma?");
    if (!generic_event_named(text) && !strpbrk(text, ":/")) {
        TRY(catalog_need(encoder->catalog, CATALOG_MODEL));
        const struct cpu_model *model = &encoder->catalog->model;
        const struct quantity *quantity = cpu_model_quantity(model, text);
        if (quantity && (strcmp(quantity->name, text) == 0 || !cpu_model_event(model, text)))
            return add_bare_quantity(builder, quantity->name);
    }
    struct encoding encoding;
    int found = encode_text(encoder, text, &encoding);
    if (!found && builder->keep_unknown && encoding.event.alias)
        encoding.event.gap = gap_no_event(encoder->catalog);
    else if (found <= 0)
        return found ? found : refuse_name(encoder, text, alone);
    if (encoding.event.alias && group_find_event(builder->group, encoding.event.name) != NO_INDEX)
        encoding.event.name = text;
    size_t twin = group_find_event(builder->group, encoding.event.name);
    if (twin != NO_INDEX && !builder->group->quantity_count)
        return error_set(EEXIST, "%.200s stands twice in the list; keep one", encoding.event.name);
    return builder_add_event(builder, &encoding);
}

int build_typed_group(struct group_builder *builder, const char *text)
{
    const struct encoder *encoder = &builder->expander->encoder;
    char *rest = arena_strdup(encoder->arena, text);
    if (!rest)
        return error_no_memory();
    if (!*(rest = text_trim(rest)))
        return error_set(EINVAL, "name a group or events; measure -a lists the groups");
    struct group_file file;
    int found = catalog_find_group(encoder->catalog, encoder->arena, rest, &file);
    if (found)
        return found < 0 ? found : build_group_from_file(builder, &file);

    builder->group->name = EVENT_LIST_NAME;
    builder->group->is_event_list = true;
    size_t count = 0;
    for (char *event; (event = event_list_next(&rest)); count++) {
        if (count == MOST_TYPED_EVENTS)
            return error_set(E2BIG, "a list may have at most %d events", MOST_TYPED_EVENTS);
        TRY(add_listed(builder, event, !count && !rest));
    }
    return add_runtime(builder);
}
