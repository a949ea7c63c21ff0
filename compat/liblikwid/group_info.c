/* The perfgroup_ calls: a group as texts that the caller owns and may edit. They count nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "group_folders.h"
#include "layer.h"
#include "likwid.h"

/* Two arrays of the same length: events with their counters, or metrics with their formulas. */
struct text_pairs {
    int *count;
    char ***keys, ***values;
};

static struct text_pairs events_of(GroupInfo *group)
{
    return (struct text_pairs){&group->nevents, &group->counters, &group->events};
}

static struct text_pairs metrics_of(GroupInfo *group)
{
    return (struct text_pairs){&group->nmetrics, &group->metricnames, &group->metricformulas};
}

static bool append(char ***list, int count, const char *text)
{
    char **longer = reallocarray(*list, (size_t)count + 1, sizeof *longer);
    if (longer)
        *list = longer;
    return longer && (longer[count] = strdup(text));
}

static int add_pair(struct text_pairs pairs, const char *key, const char *value)
{
    if (!key || !value)
        return -EINVAL;
    if (!append(pairs.keys, *pairs.count, key))
        return error_no_memory();
    if (!append(pairs.values, *pairs.count, value)) {
        free((*pairs.keys)[*pairs.count]);
        return error_no_memory();
    }
    ++*pairs.count;
    return 0;
}

/* Removes those with that key; with NULL, all. */
static void remove_pairs(struct text_pairs pairs, const char *key)
{
    int kept = 0;
    for (int i = 0; i < *pairs.count; i++) {
        if (!key || strcmp((*pairs.keys)[i], key) == 0) {
            free((*pairs.keys)[i]);
            free((*pairs.values)[i]);
        } else {
            (*pairs.keys)[kept] = (*pairs.keys)[i];
            (*pairs.values)[kept++] = (*pairs.values)[i];
        }
    }
    *pairs.count = kept;
}

static int set_text(char **field, const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (!copy)
        return text ? error_no_memory() : -EINVAL;
    free(*field);
    *field = copy;
    return 0;
}

int perfgroup_new(GroupInfo *group)
{
    if (!group)
        return -EINVAL;
    *group = (GroupInfo){0};
    return 0;
}

void perfgroup_returnGroup(GroupInfo *group)
{
    if (!group)
        return;
    remove_pairs(events_of(group), NULL);
    remove_pairs(metrics_of(group), NULL);
    void *parts[] = {group->groupname, group->shortinfo,   group->longinfo,      group->events,
                     group->counters,  group->metricnames, group->metricformulas};
    for (size_t i = 0; i < LENGTH(parts); i++)
        free(parts[i]);
    perfgroup_new(group);
}

int perfgroup_addEvent(GroupInfo *group, const char *counter, const char *event)
{
    return group ? add_pair(events_of(group), counter, event) : -EINVAL;
}

int perfgroup_addMetric(GroupInfo *group, const char *name, const char *formula)
{
    return group ? add_pair(metrics_of(group), name, formula) : -EINVAL;
}

void perfgroup_removeEvent(GroupInfo *group, const char *counter)
{
    if (group && counter)
        remove_pairs(events_of(group), counter);
}

void perfgroup_removeMetric(GroupInfo *group, const char *name)
{
    if (group && name)
        remove_pairs(metrics_of(group), name);
}

#define TEXT_CALLS(Name, field)                                                                    \
    int perfgroup_set##Name(GroupInfo *group, const char *text)                                    \
    {                                                                                              \
        return group ? set_text(&group->field, text) : -EINVAL;                                    \
    }                                                                                              \
    char *perfgroup_get##Name(GroupInfo *group)                                                    \
    {                                                                                              \
        return group && group->field ? strdup(group->field) : NULL;                                \
    }                                                                                              \
    void perfgroup_return##Name(char *text)                                                        \
    {                                                                                              \
        free(text);                                                                                \
    }

TEXT_CALLS(GroupName, groupname)
TEXT_CALLS(ShortInfo, shortinfo)
TEXT_CALLS(LongInfo, longinfo)

char *perfgroup_getEventStr(GroupInfo *group)
{
    char *text = NULL;
    size_t size;
    FILE *stream = group && group->nevents ? open_memstream(&text, &size) : NULL;
    if (!stream)
        return NULL;
    for (int i = 0; i < group->nevents; i++)
        fprintf(stream, "%s%s:%s", i ? "," : "", group->events[i], group->counters[i]);
    fclose(stream);
    return text;
}

void perfgroup_returnEventStr(char *text)
{
    free(text);
}

int perfgroup_mergeGroups(GroupInfo *first, GroupInfo *second)
{
    (void)first, (void)second;
    warn_user("cannot merge groups, and neither can LIKWID; use perfgroup_addEvent");
    return -1;
}

static int fill(GroupInfo *group, const struct group_file *file)
{
    TRY(set_text(&group->groupname, file->name));
    TRY(set_text(&group->shortinfo, file->summary ? file->summary : file->name));
    TRY(set_text(&group->longinfo, file->description ? file->description : group->shortinfo));
    for (size_t i = 0; i < file->event_count; i++)
        TRY(perfgroup_addEvent(group, file->events[i].label, file->events[i].event));
    for (size_t i = 0; i < file->metric_count; i++)
        TRY(perfgroup_addMetric(group, file->metrics[i].name, file->metrics[i].formula));
    return 0;
}

static int fill_from_events(struct arena *arena, const char *events, GroupInfo *group)
{
    char *rest = arena_strdup(arena, events);
    TRY(rest ? fill(group, &(struct group_file){.name = EVENT_LIST_NAME}) : error_no_memory());
    for (char *counter; (counter = strsep(&rest, ","));) {
        const char *event = strsep(&counter, ":");
        TRY(counter ? perfgroup_addEvent(group, counter, event)
                    : error_set(EINVAL, "write '%.200s' as EVENT:COUNTER", event));
    }
    return 0;
}

/* Without such a file, the name means what it does to perfmon_addEventSet(). */
static int fill_from_file(struct arena *arena, const char *path, const char *name, GroupInfo *group)
{
    struct catalog *catalog;
    struct group_file file;
    TRY(layer_catalog(&catalog));
    const char *text = path && access(path, F_OK) == 0 ? path : name;
    int found = group_locate(catalog, arena, NULL, &text);
    if (found >= 0)
        found = catalog_find_group(catalog, arena, text, &file);
    if (found >= 0)
        found = found ? fill(group, &file) : error_set(ENOENT, "there is no group %.200s", name);
    catalog_free(catalog);
    return found;
}

static int finish(struct arena *arena, GroupInfo *group, int status)
{
    arena_release(arena);
    if (status < 0)
        perfgroup_returnGroup(group);
    return reported("read the group", status);
}

int perfgroup_customGroup(const char *events, GroupInfo *group)
{
    struct arena arena = {0};
    TRY(events ? perfgroup_new(group) : -EINVAL);
    return finish(&arena, group, fill_from_events(&arena, events, group));
}

int perfgroup_readGroup(const char *path, const char *cpu, const char *name, GroupInfo *group)
{
    LOCK_LAYER();
    struct arena arena = {0};
    TRY(name ? perfgroup_new(group) : -EINVAL);
    const char *file = path && cpu ? arena_printf(&arena, "%s/%s/%s.txt", path, cpu, name) : NULL;
    return finish(&arena, group, fill_from_file(&arena, file, name, group));
}
