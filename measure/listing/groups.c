/* -a: every group, and its state on this machine. */
#include <string.h>

#include "cli/message.h"
#include "listing/survey.h"
#include "report/words.h"

/*
 * Whether a metric is what the group is about: counted, and not taken over from another group,
 * unless it is part of the tree.
 */
static bool is_own(const struct group_file *file, const struct derived *metric)
{
    bool counted = false, own = metric->share.path;
    for (size_t i = 0; i < metric->formula.name_count; i++)
        counted |= metric->inputs[i] >= VARIABLE_COUNT;
    for (size_t i = 0; i < file->metric_count; i++)
        own |=
            file->metrics[i].path == file->path && strcmp(file->metrics[i].name, metric->name) == 0;
    return counted && own;
}

static void add_once(json_t *object, const char *key, const char *text)
{
    json_t *string = text_json(text), *item;
    bool wanted = text;
    FOR_EACH_IN (item, object, key)
        wanted &= !json_equal(item, string);
    if (wanted)
        json_array_append(json_object_get(object, key), string);
    json_decref(string);
}

static void add_caveats(const struct group *group, json_t *entry)
{
    for (size_t i = 0; i < group->metric_count; i++)
        add_once(entry, "caveats", group->metrics[i].note);
    for (size_t i = 0; i < group->quantity_count; i++)
        add_once(entry, "caveats", group->quantities[i].note);
    for (size_t i = 0; i < group->event_count; i++)
        add_once(entry, "caveats", group->events[i].note);
}

struct verdict {
    size_t own_present, own_missing, others_present;
    struct gap gap; /* the first of the group's own, or else the first */
};

static void judge(json_t *entry, struct verdict *verdict, const char *name, struct gap gap,
                  bool own)
{
    if (!gap.status) {
        ++*(own ? &verdict->own_present : &verdict->others_present);
        return;
    }
    if (!verdict->gap.status || (own && !verdict->own_missing))
        verdict->gap = gap;
    verdict->own_missing += own;
    json_array_append_new(json_object_get(entry, "missing"),
                          with_gap(json_pack("{ss}", "name", name), gap));
}

/* What one kind of core lacks, if the CPUs in question include that kind. */
static struct gap gap_on_a_kind(const struct event_survey *survey, const struct plan *plan)
{
    struct idset cpus = {0};
    if (survey->request.cpus)
        or_die(idset_add_list(&lasting, &cpus, survey->request.cpus));
    for (size_t i = 0; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        if (batch->kind == BATCH_CORE && batch->gap.status &&
            idset_intersects(&batch->cpus,
                             survey->request.cpus ? &cpus : &survey->machine->allowed))
            return batch->gap;
    }
    return (struct gap){0};
}

static void add_state(const struct event_survey *survey, const struct group_file *file,
                      const struct plan *plan, json_t *entry)
{
    const struct group *group = &plan->groups[0];
    struct verdict verdict = {0};
    for (size_t i = 0; i < group->metric_count; i++) {
        const struct derived *metric = &group->metrics[i];
        judge(entry, &verdict, metric->name, metric_gap(group, metric), is_own(file, metric));
    }
    for (size_t i = 0; !group->metric_count && i < group->event_count; i++)
        judge(entry, &verdict, group->events[i].name, group->events[i].gap, true);
    if (!verdict.gap.status)
        verdict.gap = gap_on_a_kind(survey, plan);
    bool useless = !verdict.own_present && (verdict.own_missing || verdict.others_present <= 1);
    const char *state = !verdict.gap.status ? "yes" : useless ? "no" : "partly";
    json_object_set_new(with_gap(entry, verdict.gap), "state", json_string(state));
    add_caveats(group, entry);
}

/* One broken file of the user's does not hide the other groups. */
static json_t *describe_group(const struct event_survey *survey, const char *name)
{
    struct group_file file = {0};
    const struct plan *plan = NULL;
    struct plan_request request = survey->request;
    request.groups = &name;
    request.group_count = 1;
    int result = catalog_find_group(survey->catalog, &lasting, name, &file);
    if (result >= 0)
        result = survey_try(survey, &request, &plan);
    json_t *entry = allocated(json_pack("{so so so ss s[] s[]}", "name", text_json(name), "summary",
                                        text_json(file.summary), "file", text_json(file.path),
                                        "state", "broken", "missing", "caveats"));
    if (result < 0)
        return with_gap(entry, (struct gap){.reason = cw_last_error()});
    add_state(survey, &file, plan, entry);
    plan_free(plan);
    return entry;
}

static void gather(const struct event_survey *survey, json_t *root)
{
    const char **names;
    size_t count;
    or_die(inventory_groups(survey->catalog, &lasting, &names, &count));
    json_t *groups = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(groups, describe_group(survey, names[i]));
    json_object_set_new(root, "groups", groups);
}

static void write_text(FILE *stream, const json_t *root)
{
    enum { NAME_WIDTH = 14, SUMMARY_COLUMN = 27 };
    struct reasons reasons = {0};
    const json_t *group;
    print_cpu(stream, root);
    print_heading(stream, "Groups, and whether they can be counted");
    FOR_EACH_IN (group, root, "groups")
        print_entry(stream, SUMMARY_COLUMN,
                    reasons_mark(&reasons,
                                 PHRASE("%-*s %s", NAME_WIDTH, text_at(group, "name"),
                                        text_at(group, "state")),
                                 group),
                    text_at(group, "summary"));
    reasons_print(stream, &reasons);
    fputs("\n'measure -H -g GROUP' shows a group's metrics, formulas and caveats.\n", stream);
}

static const char *columns[] = {"name", "state", "status", "reason", "remedy", "summary", "file"};

const struct listing group_listing = {gather, write_text, {columns, LENGTH(columns)}, "groups"};
