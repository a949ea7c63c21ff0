#include "events/builder.h"

#include <string.h>

#include "events/catalog.h"
#include "events/event_list.h"
#include "events/event_text.h"
#include "events/inventory.h"
#include "events/modifiers.h"
#include "events/names.h"
#include "events/pfm.h"
#include "events/tracepoints.h"
#include "support/text.h"

enum { MOST_TYPED_EVENTS = 1024 };

static bool count_alike(const struct encoding *a, const struct encoding *b)
{
    bool alike =
        a->pmu_event_count == b->pmu_event_count && a->modes == b->modes && a->flags == b->flags;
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
    return group_add_runtime(builder->arena, builder->group);
}

static void offer_tracepoints(const struct encoder *encoder, struct suggestion *suggestion)
{
    const char **names;
    size_t count;
    if (tracepoint_has_form(suggestion->typed) &&
        tracepoints_matching(encoder, "*:*", &names, &count) == 0)
        for (size_t i = 0; i < count; i++)
            suggestion_offer(suggestion, names[i]);
}

static int refuse_name(const struct encoder *encoder, const char *name, bool alone)
{
    const struct data_files *groups = &encoder->catalog->groups;
    TRY(catalog_need(encoder->catalog, CATALOG_LIKWID_GROUPS));
    if (data_file_named(groups, name))
        return error_set(EINVAL, "%s is a group; give each group a -g of its own", name);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; alone && i < groups->count; i++)
        suggestion_offer(&suggestion, groups->items[i].name);
    inventory_suggest(encoder->catalog, encoder->arena, &suggestion);
    offer_tracepoints(encoder, &suggestion);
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

/* Gives 1 if the text names a quantity, which is then added. */
static int add_if_quantity(struct group_builder *builder, const char *text)
{
    struct catalog *catalog = builder->expander->encoder.catalog;
    if (generic_event_named(text) || strpbrk(text, ":/") || names_alike(text, "duration_time"))
        return 0;
    TRY(catalog_need(catalog, CATALOG_MODEL));
    const struct quantity *quantity = cpu_model_quantity(&catalog->model, text);
    if (!quantity || (strcmp(quantity->name, text) != 0 && cpu_model_event(&catalog->model, text)))
        return 0;
    return add_bare_quantity(builder, quantity->name);
}

/* The elapsed time does not add up over CPUs or ranks, so it is a metric. */
static int add_wall_time(struct group_builder *builder, const struct event *event)
{
    struct derived metric = {event->name, .formula.text = "1e9 * time", .note = "in nanoseconds"};
    if (group_find_metric(builder->group, metric.name) != NO_INDEX)
        return 0;
    return group_add_metric(builder->arena, builder->group, &metric);
}

static int put_in_braces(const struct encoder *encoder, const struct listed_event *listed,
                         struct encoding *encoding)
{
    encoding->braces = listed->braces;
    TRY(modifiers_apply(encoder, listed->modifiers, encoding));
    const char *letters = modifiers_that_filter(encoder->arena, listed->modifiers);
    const char **name = &encoding->event.name;
    if (letters && *letters && strcmp(*name, listed->text) == 0)
        *name = arena_printf(encoder->arena, "%s:%s", *name, letters);
    return letters && *name ? 0 : error_no_memory();
}

/* An event that stands in a list again is counted again, as NAME#2. */
static int number_repeat(const struct group_builder *builder, struct encoding *encoding)
{
    const char *name = encoding->event.name;
    size_t twin = group_find_event(builder->group, name);
    if (twin == NO_INDEX || !count_alike(&builder->encodings[twin], encoding))
        return 0;
    if (!builder->encodings[twin].is_listed && !encoding->braces) {
        builder->encodings[twin].is_listed = true;
        return 0;
    }
    for (unsigned number = 2; group_find_event(builder->group, encoding->event.name) != NO_INDEX;
         number++)
        if (!(encoding->event.name =
                  arena_printf(builder->expander->encoder.arena, "%s#%u", name, number)))
            return error_no_memory();
    return 0;
}

static int add_listed(struct group_builder *builder, const struct listed_event *listed, bool alone)
{
    const struct encoder *encoder = &builder->expander->encoder;
    const char *text = listed->text;
    int found = listed->braces ? 0 : add_if_quantity(builder, text);
    if (found)
        return found;
    struct encoding encoding;
    TRY(found = encode_text(encoder, text, &encoding));
    if (!found && builder->keep_unknown && encoding.event.alias)
        encoding.event.gap = gap_no_event(encoder->catalog);
    else if (!found && cpu_model_quantity(&encoder->catalog->model, text))
        return error_set(EINVAL, "%s is a quantity, and braces take only events", text);
    else if (!found)
        return refuse_name(encoder, text, alone);
    if (encoding.is_wall_time)
        return add_wall_time(builder, &encoding.event);
    if (encoding.event.alias && group_find_event(builder->group, encoding.event.name) != NO_INDEX)
        encoding.event.name = text;
    encoding.is_listed = true;
    TRY(put_in_braces(encoder, listed, &encoding));
    TRY(number_repeat(builder, &encoding));
    return builder_add_event(builder, &encoding);
}

/* Appends an event to the list, or for a pattern the tracepoints that match it. */
static int append_matches(const struct encoder *encoder, struct listed_event listed,
                          struct event_list *list)
{
    struct arena *arena = encoder->arena;
    const char *tail = listed.text + strcspn(listed.text, ":/"), **names = NULL;
    tail += *tail == ':' ? 1 + strcspn(tail + 1, ":/") : 0;
    const char *pattern = arena_strndup(arena, listed.text, (size_t)(tail - listed.text));
    if (!pattern)
        return error_no_memory();
    size_t count = 0;
    if (tracepoint_is_pattern(pattern)) {
        TRY(tracepoints_matching(encoder, pattern, &names, &count));
        if (!count && !tracepoints_gap(encoder).status)
            return error_set(ENOENT,
                             "no tracepoint matches '%.200s'; tracefs lists them in "
                             "available_events",
                             pattern);
    }
    if (list->count + (count ? count : 1) > MOST_TYPED_EVENTS)
        return error_set(E2BIG, "a list may have at most %d events", MOST_TYPED_EVENTS);
    if (!count)
        return ARENA_PUSH(arena, list->items, list->count, listed);
    for (size_t i = 0; i < count; i++) {
        listed.text = arena_printf(arena, "%s%s", names[i], tail);
        TRY(listed.text ? ARENA_PUSH(arena, list->items, list->count, listed) : error_no_memory());
    }
    return 0;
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
    struct event_list typed = {0}, list = {0};
    TRY(event_list_split(encoder->arena, rest, &typed));
    for (size_t i = 0; i < typed.count; i++)
        TRY(append_matches(encoder, typed.items[i], &list));
    for (size_t i = 0; i < list.count; i++)
        TRY(add_listed(builder, &list.items[i], list.count == 1 && !list.items[i].braces));
    return group_add_runtime(builder->arena, builder->group);
}
