#include "events/draft.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "events/event_text.h"
#include "events/names.h"
#include "support/text.h"

enum { MOST_TYPED_EVENTS = 1024 };

static bool count_alike(const struct encoding *a, const struct encoding *b)
{
    bool alike = a->site_count == b->site_count && a->modes == b->modes;
    for (size_t i = 0; alike && i < a->site_count; i++)
        alike = sites_alike(&a->sites[i], &b->sites[i]);
    return alike;
}

int draft_event(struct draft *draft, const struct encoding *encoding)
{
    struct arena *scratch = draft->expander->encoder.arena;
    size_t index = group_find_event(draft->group, encoding->event.name);
    if (index != NO_INDEX && !count_alike(&draft->encodings[index], encoding))
        return error_set(EEXIST, "two different events are named %.200s; rename one",
                         encoding->event.name);
    if (index != NO_INDEX)
        return (int)index;
    struct encoding *slot = ARENA_APPEND(scratch, draft->encodings, draft->encoding_count);
    if (!slot)
        return error_no_memory();
    *slot = *encoding;
    return group_add_event(draft->arena, draft->group, &encoding->event);
}

int draft_quantity(struct draft *draft, const char *name, const struct expansion *expansion)
{
    size_t index = group_find_quantity(draft->group, name);
    if (index != NO_INDEX)
        return (int)index;
    for (size_t i = 0; i < expansion->event_count; i++)
        TRY(draft_event(draft, &expansion->events[i]));
    struct derived quantity = {
        name, {.text = expansion->formula}, .note = expansion->note, .gap = expansion->gap};
    return group_add_quantity(draft->arena, draft->group, &quantity);
}

/* A quantity and a metric of that name. Gives 0 if there is no such quantity, else 1. */
static int draft_bare_quantity(struct draft *draft, const char *name)
{
    struct expansion expansion;
    int found = expand_quantity(draft->expander, name, &expansion);
    if (found <= 0)
        return found;
    TRY(draft_quantity(draft, name, &expansion));
    struct derived metric = {name,
                             .formula.text = formula_quote(draft->expander->encoder.arena, name)};
    if (!metric.formula.text)
        return error_no_memory();
    TRY(group_add_metric(draft->arena, draft->group, &metric));
    return 1;
}

static int add_runtime(struct draft *draft)
{
    struct derived runtime = {"Runtime [s]", .formula.text = "time"};
    return group_add_metric(draft->arena, draft->group, &runtime);
}

int draft_quantities(struct draft *draft, const char *const *names, size_t count)
{
    draft->group->name = "Quantities";
    for (size_t i = 0; i < count; i++) {
        int found = draft_bare_quantity(draft, names[i]);
        TRY(found);
        if (found)
            continue;
        const struct cpu_model *model = &draft->expander->encoder.catalog->model;
        struct suggestion suggestion = {.typed = names[i]};
        for (size_t j = 0; j < model->quantity_count; j++)
            suggestion_offer(&suggestion, model->quantities[j].name);
        return name_unknown("quantity", &suggestion, "measure -e lists them");
    }
    return add_runtime(draft);
}

static const struct source *group_named(const struct sources *groups, const char *name)
{
    for (size_t i = 0; i < groups->count; i++)
        if (strcasecmp(groups->items[i].name, name) == 0)
            return &groups->items[i];
    return NULL;
}

/* An event on a PMU has two slashes, and nothing but modifiers after the second. */
static bool is_path(const char *text)
{
    struct stat status;
    const char *last = strrchr(text, '/');
    if (text_ends_with(text, ".txt") || *text == '/' || text_starts_with(text, "./") ||
        text_starts_with(text, "../"))
        return true;
    return last && last[1] && stat(text, &status) == 0;
}

int group_file_find(const struct encoder *encoder, const char *text, struct group_file *file)
{
    struct catalog *catalog = encoder->catalog;
    bool path = is_path(text);
    if (!path && (strpbrk(text, ",/:") || generic_event_named(text)))
        return 0;
    TRY(catalog_need_groups(catalog));
    struct source at_path;
    const struct source *source = path ? &at_path : group_named(&catalog->groups, text);
    if (path)
        TRY(source_at(encoder->arena, text, &at_path));
    if (!source) {
        TRY(catalog_need_likwid_groups(catalog));
        if (!(source = group_named(&catalog->groups, text)))
            return 0;
    }
    TRY(group_file_read(encoder->arena, &catalog->groups, source, file));
    return 1;
}

static int refuse_name(const struct encoder *encoder, char *name, bool alone)
{
    const struct sources *groups = &encoder->catalog->groups;
    TRY(catalog_need_likwid_groups(encoder->catalog));
    if (group_named(groups, name))
        return error_set(EINVAL, "%s is a group; give each group a -g of its own", name);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; alone && i < groups->count; i++)
        suggestion_offer(&suggestion, groups->items[i].name);
    event_names_offer(encoder, &suggestion);
    if (!suggestion.best[0] && strchr(name, ':')) {
        struct suggestion before_colon = {
            .typed = arena_strndup(encoder->arena, name, strcspn(name, ":"))};
        if (before_colon.typed)
            event_names_offer(encoder, &before_colon);
        memcpy(suggestion.best, before_colon.best, sizeof suggestion.best);
    }
    return name_unknown(alone ? "group or event" : "event", &suggestion,
                        alone ? "measure -a lists the groups, and -e the events"
                              : "measure -e lists them");
}

static int draft_listed(struct draft *draft, char *text, bool alone)
{
    const struct encoder *encoder = &draft->expander->encoder;
    if (!*text)
        return error_set(EINVAL, "an event's name is empty; is there a stray comma?");
    if (!generic_event_named(text) && !strpbrk(text, ":/")) {
        TRY(catalog_need_model(encoder->catalog));
        const struct cpu_model *model = &encoder->catalog->model;
        const struct quantity *quantity = cpu_model_quantity(model, text);
        if (quantity && (strcmp(quantity->name, text) == 0 || !cpu_model_event(model, text)))
            return draft_bare_quantity(draft, quantity->name);
    }
    struct encoding encoding;
    int found = encode_text(encoder, text, &encoding);
    if (!found && draft->keep_unknown && encoding.event.alias)
        encoding.event.gap = gap_no_event(encoder->catalog);
    else if (found <= 0)
        return found ? found : refuse_name(encoder, text, alone);
    if (encoding.event.alias && group_find_event(draft->group, encoding.event.name) != NO_INDEX)
        encoding.event.name = text;
    size_t twin = group_find_event(draft->group, encoding.event.name);
    if (twin != NO_INDEX && !draft->group->quantity_count)
        return error_set(EEXIST, "%.200s stands twice in the list; keep one", encoding.event.name);
    return draft_event(draft, &encoding);
}

int draft_typed(struct draft *draft, const char *text)
{
    const struct encoder *encoder = &draft->expander->encoder;
    char *rest = arena_strdup(encoder->arena, text);
    if (!rest)
        return error_no_memory();
    if (!*(rest = text_trim(rest)))
        return error_set(EINVAL, "name a group or events; measure -a lists the groups");
    struct group_file file;
    int found = group_file_find(encoder, rest, &file);
    if (found)
        return found < 0 ? found : draft_file(draft, &file);

    draft->group->name = EVENT_LIST_NAME;
    draft->group->is_event_list = true;
    size_t count = 0;
    for (char *event; (event = event_list_next(&rest)); count++) {
        if (count == MOST_TYPED_EVENTS)
            return error_set(E2BIG, "a list may have at most %d events", MOST_TYPED_EVENTS);
        TRY(draft_listed(draft, event, !count && !rest));
    }
    return add_runtime(draft);
}
