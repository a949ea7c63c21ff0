/* -H and --explain: a plan for its reader, by what it means or by what it opens. */
#include <string.h>

#include "cli/message.h"
#include "events/names.h"
#include "listing/plan_json.h"
#include "report/words.h"

enum { CODE_COLUMN = 48, FORMULA_COLUMN = 38, QUANTITY_COLUMN = 24 };

struct plan_page {
    FILE *stream;
    struct reasons reasons;
};

static void print_title(FILE *stream, const json_t *group)
{
    const char *name = text_at(group, "name"), *summary = text_at(group, "summary");
    print_heading(stream,
                  PHRASE("Group %s%s%s", name, summary ? ": " : "", summary ? summary : ""));
}

static const char *add_line(const char *text, const char *label, const char *more)
{
    return more ? PHRASE("%s%s%s%s", text, *text ? "\n" : "", label, more) : text;
}

static void print_item(struct plan_page *page, unsigned column, const json_t *item,
                       const char *text)
{
    const char *name = PHRASE("  %s", text_at(item, "name"));
    print_entry(page->stream, column, reasons_mark(&page->reasons, name, item),
                add_line(text, "Note: ", text_at(item, "note")));
}

static void print_items(struct plan_page *page, const json_t *group, const char *key,
                        const char *title, unsigned column, bool with_meaning)
{
    const json_t *item;
    if (json_array_size(json_object_get(group, key)))
        fprintf(page->stream, "\n%s\n", title);
    FOR_EACH_IN (item, group, key) {
        const char *text = add_line("", "", with_meaning ? text_at(item, "about") : NULL);
        text = add_line(text, "= ", text_at(item, "formula"));
        print_item(page, column, item, text);
    }
}

static void write_help(FILE *stream, const json_t *root)
{
    struct plan_page page = {.stream = stream};
    const json_t *group, *line, *batch;
    print_cpu(stream, root);
    FOR_EACH_IN (group, root, "groups") {
        print_title(stream, group);
        FOR_EACH_IN (line, group, "description")
            fprintf(stream, "%s%s\n", line_index ? "" : "\n", json_string_value(line));
        print_items(&page, group, "metrics", "Metrics", FORMULA_COLUMN, true);
        print_items(&page, group, "left_out", "Further metrics, where they can be counted",
                    FORMULA_COLUMN, true);
        print_items(&page, group, "quantities", "Quantities on this CPU", QUANTITY_COLUMN, true);
        if (!json_array_size(json_object_get(group, "quantities")))
            print_items(&page, group, "events", "Events", FORMULA_COLUMN, true);
        FOR_EACH_IN (batch, group, "batches")
            if (text_at(batch, "cpus") && text_at(batch, "reason") && !text_at(batch, "scope"))
                fprintf(stream, "\n%s are missing on CPUs %s.\n",
                        reasons_mark(&page.reasons, "Some events", batch), text_at(batch, "cpus"));
    }
    reasons_print(stream, &page.reasons);
}

static bool same_codes(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"name", "config", "config1", "config2", "config3"};
    const json_t *others = json_object_get(b, "counters"), *counter;
    bool same = json_array_size(json_object_get(a, "counters")) == json_array_size(others);
    FOR_EACH_IN (counter, a, "counters")
        for (size_t i = 0; same && i < LENGTH(keys); i++)
            same = json_equal(json_object_get(counter, keys[i]),
                              json_object_get(json_array_get(others, counter_index), keys[i]));
    return same;
}

/* Whether two batches are the same kernel group on boxes or instances of one shared unit. */
static bool are_copies(const json_t *a, const json_t *b)
{
    return text_at(a, "scope") && text_at(b, "scope") &&
           pmu_same_family(text_at(a, "pmu"), text_at(b, "pmu")) && same_codes(a, b);
}

/* Such as "uncore_imc (8 boxes): S0 on CPU 0, S1 on CPU 36". */
static const char *shared_words(const json_t *group, const json_t *first)
{
    json_t *boxes = allocated(json_object()), *scopes = allocated(json_object());
    const json_t *batch;
    const char *places = "", *pmu = text_at(first, "pmu");
    FOR_EACH_IN (batch, group, "batches") {
        if (!are_copies(first, batch))
            continue;
        const char *scope = text_at(batch, "scope");
        if (!json_object_get(scopes, scope))
            places = PHRASE("%s%s%s on CPU %s", places, *places ? ", " : "", scope,
                            text_at(batch, "cpus"));
        json_object_set_new(scopes, scope, json_true());
        json_object_set_new(boxes, text_at(batch, "pmu"), json_true());
    }
    if (json_object_size(boxes) > 1)
        pmu = PHRASE("%.*s (%zu boxes)", (int)pmu_family_length(pmu), pmu, json_object_size(boxes));
    json_decref(boxes);
    json_decref(scopes);
    return PHRASE("%s, shared: %s", pmu, places);
}

static const char *code_words(const json_t *counter, bool shared)
{
    if (!text_at(counter, "config"))
        return text_at(counter, "modes") ? "(its code is in sysfs)" : "";
    const json_t *type = json_object_get(counter, "type");
    const char *text = PHRASE("config=%s", text_at(counter, "config"));
    if (json_is_integer(type) && !shared)
        text = PHRASE("type=%lld %s", json_integer_value(type), text);
    for (const char *const *key = (const char *[]){"config1", "config2", "config3", NULL}; *key;
         key++)
        if (strcmp(text_at(counter, *key), "0x0") != 0)
            text = PHRASE("%s %s=%s", text, *key, text_at(counter, *key));
    text = shared ? text : PHRASE("%s %s", text, text_at(counter, "modes"));
    const char *letters = text_at(counter, "modifiers");
    return *letters ? PHRASE("%s :%s", text, letters) : text;
}

static void print_batch(struct plan_page *page, const json_t *group, const json_t *batch,
                        size_t number)
{
    const char *place = text_at(batch, "pmu"), *cpus = text_at(batch, "cpus");
    bool shared = text_at(batch, "scope");
    if (shared)
        place = shared_words(group, batch);
    else if (cpus)
        place = PHRASE("%s, CPUs %s", place, cpus);
    const char *title = number ? PHRASE("Kernel group %zu", number) : "Missing";
    int column = fprintf(page->stream, "\n%s: ", reasons_mark(&page->reasons, title, batch));
    write_folded(page->stream, (unsigned)column - 1, place);
    const json_t *counter;
    FOR_EACH_IN (counter, batch, "counters")
        print_item(page, CODE_COLUMN, counter, code_words(counter, shared));
}

/* A sensor's batch has one counter. NULL for any other. */
static const json_t *sensor_in(const json_t *batch)
{
    const json_t *counter = json_array_get(json_object_get(batch, "counters"), 0);
    return text_at(counter, "sensor") ? counter : NULL;
}

static void print_batches(struct plan_page *page, const json_t *group)
{
    const json_t *batches = json_object_get(group, "batches"), *batch;
    size_t number = 0, sensors = 0;
    FOR_EACH_IN (batch, group, "batches") {
        bool is_copy = sensor_in(batch);
        for (size_t i = 0; !is_copy && i < batch_index; i++)
            is_copy = are_copies(json_array_get(batches, i), batch);
        if (!is_copy)
            print_batch(page, group, batch, text_at(batch, "reason") ? 0 : ++number);
    }
    FOR_EACH_IN (batch, group, "batches") {
        const json_t *counter = sensor_in(batch);
        if (!counter)
            continue;
        fputs(sensors++ ? "" : "\nSensors\n", page->stream);
        print_item(page, QUANTITY_COLUMN, counter,
                   PHRASE("%s: %s", text_at(batch, "scope") ? text_at(batch, "scope") : "each CPU",
                          text_at(counter, "sensor")));
    }
}

/* Only the events of which there is more to say than their code. */
static void print_event_facts(struct plan_page *page, const json_t *group)
{
    const json_t *event;
    size_t count = 0;
    FOR_EACH_IN (event, group, "events") {
        double scale = json_real_value(json_object_get(event, "scale"));
        const char *unit = text_at(event, "unit");
        const char *text = scale == 1 ? "" : PHRASE("a count is %.10g %s", scale, unit ? unit : "");
        if (!*text && !text_at(event, "note") && !text_at(event, "reason"))
            continue;
        fputs(count++ ? "" : "\nEvents\n", page->stream);
        print_item(page, QUANTITY_COLUMN, event, text);
    }
}

static void write_plan(FILE *stream, const json_t *root)
{
    struct plan_page page = {.stream = stream};
    const json_t *group;
    print_cpu(stream, root);
    print_fact(stream, "CPUs", text_at(root, "cpus"));
    bool watchdog = json_is_true(json_object_get(json_object_get(root, "cpu"), "nmi_watchdog"));
    print_fact(stream, "Plan",
               PHRASE("kernel groups on one PMU take turns%s",
                      watchdog ? "; the NMI watchdog keeps a counter" : ""));
    FOR_EACH_IN (group, root, "groups") {
        print_title(stream, group);
        print_batches(&page, group);
        print_event_facts(&page, group);
        print_items(&page, group, "quantities", "Quantities", QUANTITY_COLUMN, false);
        print_items(&page, group, "metrics", "Metrics", FORMULA_COLUMN, false);
    }
    reasons_print(stream, &page.reasons);
}

static void gather_help(const struct event_survey *survey, json_t *root)
{
    const struct plan *plan;
    or_die(survey_try(survey, &survey->request, &plan));
    plan_describe(survey, plan, root);
    plan_free(plan);
}

static void gather_plan(const struct event_survey *survey, json_t *root)
{
    struct plan *plan;
    or_die(plan_make(survey->catalog, &survey->request, &plan));
    plan_describe(survey, plan, root);
    plan_free(plan);
}

static const char *columns[] = {"group",   "kind",    "name",    "batch", "pmu",  "type",
                                "config",  "config1", "config2", "modes", "cpus", "scope",
                                "formula", "status",  "reason",  "note"};

const struct listing help_listing = {gather_help, write_help, {columns, LENGTH(columns)}, NULL};
const struct listing plan_listing = {gather_plan, write_plan, {columns, LENGTH(columns)}, NULL};
