#include "listing/plan_json.h"

#include <inttypes.h>
#include <string.h>

#include "cli/message.h"
#include "events/sensor.h"
#include "support/text.h"

/* As text, because JSON's integers end at 63 bits. */
static json_t *describe_config(const struct counter *counter, uint64_t config)
{
    return counter->code_unknown ? json_null() : json_sprintf("0x%" PRIx64, config);
}

static json_t *describe_counter(const struct plan *plan, const struct batch *batch,
                                const struct counter *counter)
{
    const char *name = plan->groups[batch->group].events[counter->event].name;
    if (batch->gap.status)
        return json_pack("{ss}", "name", name);
    if (batch->sensor)
        return json_pack("{ss so}", "name", name, "sensor", text_json(batch->sensor->place));
    const char *modes = batch->kind == BATCH_SHARED || (counter->user && counter->kernel) ? "all"
                        : counter->user                                                   ? "user"
                        : counter->kernel                                                 ? "kernel"
                                          : "hypervisor";
    static const char flag_letters[] = "hIGHDe"; /* in the order of enum counter_flags */
    char letters[sizeof flag_letters] = "", *end = letters;
    for (unsigned i = 0; flag_letters[i]; i++)
        if (counter->flags >> i & 1)
            *end++ = flag_letters[i];
    bool type_unknown =
        batch->kind == BATCH_ACCOUNTING ||
        (plan->assumed && (batch->kind == BATCH_SHARED || idset_count(&batch->cpus)));
    return json_pack("{ss so so so so so ss ss}", "name", name, "type",
                     type_unknown ? json_null() : json_integer(counter->type), "config",
                     describe_config(counter, counter->config), "config1",
                     describe_config(counter, counter->config1), "config2",
                     describe_config(counter, counter->config2), "config3",
                     describe_config(counter, counter->config3), "modes", modes, "modifiers",
                     letters);
}

static json_t *describe_batches(const struct plan *plan, size_t group)
{
    json_t *batches = json_array();
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        if (batch->group != group || batch->counters->event == NO_INDEX)
            continue;
        json_t *counters = json_array();
        for (size_t i = 0; i < batch->counter_count; i++)
            json_array_append_new(counters, describe_counter(plan, batch, &batch->counters[i]));
        const char *cpus = idset_count(&batch->cpus) ? idset_text(&lasting, &batch->cpus) : NULL;
        json_t *entry = json_pack(
            "{sI so ss? ss? so}", "batch", (json_int_t)json_array_size(batches), "pmu",
            text_json(batch->pmu), "cpus", cpus, "scope", batch->unit, "counters", counters);
        json_array_append_new(batches, with_gap(entry, batch->gap));
    }
    return batches;
}

static json_t *describe_events(const struct group *group)
{
    json_t *events = json_array();
    for (const struct event *event = group->events; event < group->events + group->event_count;
         event++) {
        json_t *entry = json_pack("{ss ss? sf ss? ss?}", "name", event->name, "alias", event->alias,
                                  "scale", event->scale, "unit", event->unit, "note", event->note);
        json_array_append_new(events, with_gap(entry, event->gap));
    }
    return events;
}

static json_t *describe_derived(const struct derived *derived, const char *about, struct gap gap)
{
    json_t *entry = json_pack("{ss so so ss?}", "name", derived->name, "formula",
                              text_json(derived->formula.text), "about", text_json(about), "note",
                              derived->note);
    return with_gap(entry, gap);
}

/* Line by line, so that line ends stay what they are. */
static json_t *describe_long_text(const char *text)
{
    json_t *lines = json_array();
    char *rest = text && *text ? allocated(arena_strdup(&lasting, text)) : NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        json_array_append_new(lines, text_json(line));
    }
    return lines;
}

/* The file's optional metrics that this machine cannot count. */
static json_t *describe_left_out(const struct group_file *file, const struct group *group)
{
    json_t *metrics = json_array();
    for (size_t i = 0; i < file->metric_count; i++) {
        const struct metric_line *line = &file->metrics[i];
        json_t *name = allocated(text_json(line->name));
        if (group_find_metric(group, json_string_value(name)) == NO_INDEX)
            json_array_append_new(
                metrics, json_pack("{sO so}", "name", name, "formula", text_json(line->formula)));
        json_decref(name);
    }
    return metrics;
}

static json_t *describe_group(const struct event_survey *survey, const struct plan *plan,
                              size_t index)
{
    const struct group *group = &plan->groups[index];
    struct group_file file = {0};
    const char *typed = survey->request.group_count ? survey->request.groups[index] : group->name;
    or_die(catalog_find_group(survey->catalog, &lasting, typed, &file));
    json_t *quantities = json_array(), *metrics = json_array();
    for (size_t i = 0; i < group->quantity_count; i++) {
        const struct derived *quantity = &group->quantities[i];
        const char *about = inventory_about(survey->catalog, quantity->name);
        json_array_append_new(quantities,
                              describe_derived(quantity, about, quantity_gap(group, quantity)));
    }
    for (size_t i = 0; i < group->metric_count; i++) {
        const struct derived *metric = &group->metrics[i];
        const char *about = text_starts_with(typed, METRIC_PREFIX)
                                ? inventory_about(survey->catalog, metric->name)
                                : NULL;
        json_array_append_new(metrics, describe_derived(metric, about, metric_gap(group, metric)));
    }
    return json_pack("{ss ss? so so so so so so so}", "name", group->name, "summary",
                     group->summary, "file", text_json(file.path), "description",
                     describe_long_text(file.description), "events", describe_events(group),
                     "batches", describe_batches(plan, index), "quantities", quantities, "metrics",
                     metrics, "left_out", describe_left_out(&file, group));
}

void plan_describe(const struct event_survey *survey, const struct plan *plan, json_t *root)
{
    const struct cpu_list *cpus = survey->request.cpus;
    json_object_set_new(root, "cpus",
                        text_json(cpus ? cpu_list_text(&lasting, cpus)
                                       : idset_text(&lasting, &survey->machine->allowed)));
    json_t *groups = json_array();
    for (size_t i = 0; i < plan->group_count; i++)
        json_array_append_new(groups, allocated(describe_group(survey, plan, i)));
    json_object_set_new(root, "groups", groups);
}

static void write_row(FILE *stream, const struct texts *columns, const json_t *group,
                      const char *kind, const json_t *item, const json_t *batch)
{
    json_t *head = allocated(json_pack("{ss ss}", "group", text_at(group, "name"), "kind", kind));
    csv_write_members(stream, columns, (const json_t *[]){head, item, batch, NULL});
    json_decref(head);
}

void plan_write_rows(FILE *stream, const struct texts *columns, const json_t *root)
{
    const json_t *group, *batch, *item;
    FOR_EACH_IN (group, root, "groups") {
        FOR_EACH_IN (batch, group, "batches")
            FOR_EACH_IN (item, batch, "counters")
                write_row(stream, columns, group, "counter", item, batch);
        FOR_EACH_IN (item, group, "events")
            write_row(stream, columns, group, "event", item, NULL);
        FOR_EACH_IN (item, group, "quantities")
            write_row(stream, columns, group, "quantity", item, NULL);
        FOR_EACH_IN (item, group, "metrics")
            write_row(stream, columns, group, "metric", item, NULL);
    }
}
