#include "events/group.h"

#include <string.h>
#include <strings.h>

#include "support/error.h"
#include "support/text.h"

enum { MOST_MEMBERS = 4096 };

static const char *const variable_names[VARIABLE_COUNT] = {
    [VARIABLE_TIME] = "time",
    [VARIABLE_NOMINAL_HZ] = "nominal_hz",
    [VARIABLE_INVERSE_CLOCK] = "inverseClock",
    [VARIABLE_SOCKETS] = "num_sockets",
    [VARIABLE_NODES] = "num_numadomains",
    [VARIABLE_UNITS] = "num_units",
    [VARIABLE_TRUE] = "true",
    [VARIABLE_FALSE] = "false",
};

static size_t variable_find(const char *name)
{
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        if (strcasecmp(name, variable_names[i]) == 0)
            return i;
    return NO_INDEX;
}

const char *variable_spelling(const char *name)
{
    size_t variable = variable_find(name);
    return variable == NO_INDEX ? NULL : variable_names[variable];
}

bool metric_is_runtime(const struct derived *metric)
{
    const struct formula *formula = &metric->formula;
    return formula->step_count == 1 && formula->name_count == 1 &&
           metric->inputs[0] == VARIABLE_TIME;
}

size_t group_find_event(const struct group *group, const char *name)
{
    for (size_t i = 0; i < group->event_count; i++)
        if (strcmp(group->events[i].name, name) == 0)
            return i;
    return NO_INDEX;
}

static size_t find_derived(const struct derived *items, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(items[i].name, name) == 0)
            return i;
    return NO_INDEX;
}

size_t group_find_quantity(const struct group *group, const char *name)
{
    return find_derived(group->quantities, group->quantity_count, name);
}

size_t group_find_metric(const struct group *group, const char *name)
{
    return find_derived(group->metrics, group->metric_count, name);
}

int gap_keep(struct arena *arena, struct gap *gap)
{
    TRY(text_keep_printable(arena, &gap->reason));
    return text_keep_printable(arena, &gap->remedy);
}

int share_depth(const char *path)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    const char *word = path;
    for (int depth = 0; depth < DEEPEST_SHARE; depth++) {
        size_t length = strspn(word, letters);
        if (length && !word[length])
            return depth;
        if (!length || word[length] != '/')
            break;
        word += length + 1;
    }
    return error_set(EINVAL,
                     "a place in the tree is up to %d words in lower case, as in backend/memory, "
                     "not '%.200s'",
                     DEEPEST_SHARE, path);
}

static int check_new(const struct group *group, const char *name, size_t found, size_t count)
{
    if (found != NO_INDEX)
        return error_set(EEXIST, "%.200s stands twice in %s; keep one", name, group->name);
    if (count == MOST_MEMBERS)
        return error_set(E2BIG, "%s has more than %d events or metrics", group->name, MOST_MEMBERS);
    return 0;
}

int group_add_event(struct arena *arena, struct group *group, const struct event *event)
{
    struct event copy = *event;
    copy.scale = copy.scale ? copy.scale : 1;
    TRY(text_keep_printable(arena, &copy.name));
    TRY(text_keep_printable(arena, &copy.alias));
    TRY(text_keep_printable(arena, &copy.unit));
    TRY(text_keep_printable(arena, &copy.note));
    TRY(gap_keep(arena, &copy.gap));
    TRY(check_new(group, copy.name, group_find_event(group, copy.name), group->event_count));
    TRY(ARENA_PUSH(arena, group->events, group->event_count, copy));
    return (int)group->event_count - 1;
}

typedef size_t input_finder(const struct group *group, const char *name);

static int bind_formula(struct arena *arena, const struct group *group, input_finder *find,
                        const char *text, struct derived *derived)
{
    TRY(formula_parse(arena, text, &derived->formula));
    derived->inputs = ARENA_NEW(arena, size_t, derived->formula.name_count);
    if (!derived->inputs)
        return error_no_memory();
    for (size_t i = 0; i < derived->formula.name_count; i++) {
        const char *name = derived->formula.names[i];
        size_t input = find(group, name);
        derived->inputs[i] = input != NO_INDEX ? VARIABLE_COUNT + input : variable_find(name);
        if (derived->inputs[i] == NO_INDEX)
            return error_set(ENOENT, "the formula of '%.200s' uses %.200s, which is not defined",
                             derived->name, name);
    }
    return 0;
}

static int add_derived(struct arena *arena, const struct group *group, input_finder *find,
                       const struct derived *source, struct derived **items, size_t *count)
{
    struct derived copy = {.name = source->name,
                           .note = source->note,
                           .gap = source->gap,
                           .share = source->share,
                           .is_largest = source->is_largest,
                           .is_memory_bandwidth = source->is_memory_bandwidth};
    TRY(text_keep_printable(arena, &copy.name));
    TRY(text_keep_printable(arena, &copy.note));
    TRY(text_keep_printable(arena, &copy.share.path));
    TRY(text_keep_printable(arena, &copy.share.meaning));
    TRY(gap_keep(arena, &copy.gap));
    if (copy.share.path)
        TRY(share_depth(copy.share.path));
    TRY(check_new(group, copy.name, find_derived(*items, *count, copy.name), *count));
    if (source->formula.text)
        TRY(bind_formula(arena, group, find, source->formula.text, &copy));
    else if (copy.gap.status <= CW_STATUS_DECLARED)
        return error_set(EINVAL, "'%.200s' has neither a formula nor a reason", copy.name);
    TRY(ARENA_PUSH(arena, *items, *count, copy));
    return (int)*count - 1;
}

int group_add_quantity(struct arena *arena, struct group *group, const struct derived *quantity)
{
    return add_derived(arena, group, group_find_event, quantity, &group->quantities,
                       &group->quantity_count);
}

int group_add_metric(struct arena *arena, struct group *group, const struct derived *metric)
{
    return add_derived(arena, group, group_find_quantity, metric, &group->metrics,
                       &group->metric_count);
}

int group_add_runtime(struct arena *arena, struct group *group)
{
    for (size_t i = 0; i < group->metric_count; i++)
        if (metric_is_runtime(&group->metrics[i]))
            return (int)i;
    bool is_taken = group_find_metric(group, RUNTIME_NAME) != NO_INDEX;
    const struct derived runtime = {is_taken ? "Elapsed time [s]" : RUNTIME_NAME,
                                    .formula.text = "time"};
    return group_add_metric(arena, group, &runtime);
}

int group_copy(struct arena *arena, struct group *copy, const struct group *group)
{
    *copy = (struct group){
        .name = group->name, .summary = group->summary, .is_event_list = group->is_event_list};
    TRY(text_keep_printable(arena, &copy->name));
    TRY(text_keep_printable(arena, &copy->summary));
    for (size_t i = 0; i < group->event_count; i++)
        TRY(group_add_event(arena, copy, &group->events[i]));
    for (size_t i = 0; i < group->quantity_count; i++)
        TRY(group_add_quantity(arena, copy, &group->quantities[i]));
    for (size_t i = 0; i < group->metric_count; i++)
        TRY(group_add_metric(arena, copy, &group->metrics[i]));
    return 0;
}

int note_join(struct arena *arena, const char **note, const char *clause)
{
    if (!clause || (*note && strstr(*note, clause)))
        return 0;
    *note = *note && !strstr(clause, *note) ? arena_printf(arena, "%s; %s", *note, clause) : clause;
    return *note ? 0 : error_no_memory();
}
