/* -e and -E: the names that -g takes. */
#include <string.h>

#include "cli/message.h"
#include "events/names.h"
#include "listing/survey.h"
#include "report/words.h"

static const struct origin {
    const char *key, *heading;
} origins[] = {
    [NAME_QUANTITY] = {"quantity", "Quantities, which mean the same on every CPU"},
    [NAME_GENERIC] = {"generic", "The kernel's generic events"},
    [NAME_CPU_FILE] = {"cpu-file", "Events of the CPU file"},
    [NAME_TABLE] = {"table", "Events of the vendor's table"},
    [NAME_SYSFS] = {"sysfs", "Events that the PMUs name in sysfs"},
    [NAME_LIBPFM] = {"libpfm4", "Events that libpfm4 knows"},
    [NAME_METRIC] = {"metric", "The vendor's metrics"},
};

struct gathering {
    const struct event_survey *survey;
    json_t *events;
    struct suggestion nearest;
    json_t *tried; /* by their PMUs, the first of the table's events that could be planned */
};

static struct gap gap_of(const struct event_survey *survey, const struct event_entry *entry,
                         bool opens)
{
    struct plan_request request = {.cpus = survey->request.cpus, .kernel = survey->request.kernel};
    bool is_quantity = entry->origin == NAME_QUANTITY;
    *(is_quantity ? &request.quantities : &request.groups) = &entry->name;
    *(is_quantity ? &request.quantity_count : &request.group_count) = 1;
    const struct plan *plan;
    if ((opens ? survey_try(survey, &request, &plan)
               : plan_make(survey->catalog, &request, (struct plan **)&plan)) < 0)
        return (struct gap){CW_STATUS_UNSUPPORTED, arena_strdup(&lasting, cw_last_error()), NULL};
    const struct group *group = &plan->groups[0];
    struct gap gap = entry->origin == NAME_METRIC
                         ? metric_gap(group, &group->metrics[group->metric_count - 1])
                     : group->quantity_count ? metric_gap(group, group->metrics)
                                             : group->events->gap;
    or_die(gap_keep(&lasting, &gap));
    plan_free(plan);
    return gap;
}

/* Opening thousands of events on every box would take minutes, so one stands for its PMU. */
static json_t *with_verdict(struct gathering *gathering, const struct event_entry *entry,
                            json_t *event)
{
    bool is_of_table = entry->origin == NAME_TABLE;
    struct gap gap = gap_of(gathering->survey, entry, !is_of_table);
    if (!is_of_table || gap.status)
        return with_gap(event, gap);
    if (!json_object_get(gathering->tried, entry->pmu))
        json_object_set_new_nocheck(
            gathering->tried, entry->pmu,
            with_gap(json_object(), gap_of(gathering->survey, entry, true)));
    json_object_update(allocated(event), json_object_get(gathering->tried, entry->pmu));
    return event;
}

static bool is_wanted(const struct event_entry *entry, const char *search)
{
    return !search || name_contains(entry->name, search) || name_contains(entry->aliases, search) ||
           name_contains(entry->about, search);
}

static int add_entry(void *context, const struct event_entry *entry)
{
    struct gathering *gathering = context;
    const struct event_survey *survey = gathering->survey;
    if (!is_wanted(entry, survey->search)) {
        suggestion_offer(&gathering->nearest, entry->name);
        return 0;
    }
    json_t *event = json_pack("{so ss so so so so so}", "name", text_json(entry->name), "kind",
                              origins[entry->origin].key, "pmu", text_json(entry->pmu), "terms",
                              text_json(entry->terms), "aliases", text_json(entry->aliases),
                              "about", text_json(entry->about), "source", text_json(entry->source));
    json_array_append_new(gathering->events, with_verdict(gathering, entry, event));
    return 0;
}

static void gather(const struct event_survey *survey, json_t *root)
{
    struct gathering gathering = {
        survey, json_array(), {.typed = survey->search}, allocated(json_object())};
    or_die(inventory_names(survey->catalog, &lasting, add_entry, &gathering));
    json_decref(gathering.tried);
    json_object_set_new(root, "events", gathering.events);
    if (json_array_size(gathering.events))
        return;
    if (gathering.nearest.best[0])
        say_note("no event matches '%s'; did you mean %s?", survey->search, gathering.nearest.best);
    else
        say_note("no event matches '%s'; -e lists them all", survey->search);
}

/* Each family once, with the number of its boxes. */
static void print_pmus(FILE *stream, const json_t *cpu)
{
    const json_t *pmus = json_object_get(cpu, "pmus");
    const char *text = "";
    for (size_t first = 0, next = 0; first < json_array_size(pmus); first = next) {
        const char *name = json_string_value(json_array_get(pmus, first));
        while (next < json_array_size(pmus) &&
               pmu_same_family(name, json_string_value(json_array_get(pmus, next))))
            next++;
        if (next - first > 1)
            name = PHRASE("%.*s (%zu boxes)", (int)pmu_family_length(name), name, next - first);
        text = PHRASE("%s%s%s", text, first ? ", " : "", name);
    }
    print_fact(stream, "PMUs", *text ? text : "none");
}

/* With blanks, at which a long line can be folded. */
static const char *spaced(const char *list)
{
    char *text = NEW(char, 2 * strlen(list) + 1);
    for (char *end = text; *list; list++)
        end = *list == ',' ? stpcpy(end, ", ") : mempcpy(end, list, 1);
    return text;
}

static const char *details_of(const json_t *event)
{
    const char *about = text_at(event, "about"), *terms = text_at(event, "terms");
    const char *aliases = text_at(event, "aliases"), *text = about ? about : "";
    if (terms)
        text = PHRASE("%s%s%s: %s", text, *text ? "\n" : "", text_at(event, "pmu"), spaced(terms));
    if (aliases && strcmp(text_at(event, "kind"), origins[NAME_METRIC].key) == 0)
        text = PHRASE("%s%sin %s", text, *text ? "\n" : "", spaced(aliases));
    else if (aliases)
        text = PHRASE("%s%salso %s", text, terms ? "\n" : "; ", spaced(aliases));
    return text;
}

static void write_text(FILE *stream, const json_t *root)
{
    enum { DETAIL_COLUMN = 34 };
    struct reasons reasons = {0};
    print_cpu(stream, root);
    print_pmus(stream, json_object_get(root, "cpu"));
    for (const struct origin *origin = origins; origin < origins + LENGTH(origins); origin++) {
        const json_t *event;
        size_t count = 0;
        FOR_EACH_IN (event, root, "events") {
            if (strcmp(text_at(event, "kind"), origin->key) != 0)
                continue;
            if (!count++)
                print_heading(stream, origin->heading);
            print_entry(stream, DETAIL_COLUMN,
                        reasons_mark(&reasons, text_at(event, "name"), event), details_of(event));
        }
    }
    reasons_print(stream, &reasons);
}

static const char *columns[] = {"name",  "kind",   "pmu",    "terms",  "aliases",
                                "about", "source", "status", "reason", "remedy"};

const struct listing event_listing = {gather, write_text, {columns, LENGTH(columns)}, "events"};
