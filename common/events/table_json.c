#include "events/table_json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/table_terms.h"
#include "support/file.h"
#include "support/text.h"

enum { MOST_FILE_BYTES = 32 << 20, MOST_NAME_LENGTH = 256, MOST_ENTRIES = 65536 };

int table_files_read(struct arena *arena, const char *folder, struct table_file **files,
                     size_t *count)
{
    const char **names;
    size_t name_count;
    TRY(file_list(arena, folder, &names, &name_count));
    *files = NULL;
    *count = 0;
    for (size_t i = 0; i < name_count; i++) {
        if (!text_ends_with(names[i], ".json"))
            continue;
        struct table_file file = {arena_printf(arena, "%s/%s", folder, names[i]), NULL};
        if (!file.path)
            return error_no_memory();
        TRY(file_read_text(arena, file.path, MOST_FILE_BYTES, &file.text));
        TRY(ARENA_PUSH(arena, *files, *count, file));
    }
    return 0;
}

static int parse(const char *path, const char *text, json_t **root)
{
    json_error_t error;
    if ((*root = json_loads(text, 0, &error)))
        return 0;
    return error_set(EINVAL, "%s:%d: this is not valid JSON: %s", path, error.line, error.text);
}

static const char *text_of(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text && *text ? text : NULL;
}

static const char *name_of(const json_t *entry)
{
    const char *name = text_of(entry, "EventName");
    return name ? name : text_of(entry, "MetricName");
}

static const char *lowered(char buffer[static MOST_NAME_LENGTH], const char *name)
{
    size_t length = strnlen(name, MOST_NAME_LENGTH - 1);
    for (size_t i = 0; i < length; i++)
        buffer[i] = (char)tolower((unsigned char)name[i]);
    buffer[length] = '\0';
    return buffer;
}

static int read_standard(struct json_reader *reader, json_t *standard)
{
    struct table_file *files;
    size_t count;
    TRY(table_files_read(reader->arena, reader->architecture, &files, &count));
    for (size_t i = 0; i < count; i++) {
        json_t *root, *entry;
        size_t index;
        char key[MOST_NAME_LENGTH];
        TRY(parse(files[i].path, files[i].text, &root));
        int failures = 0;
        json_array_foreach (root, index, entry)
            if (name_of(entry))
                failures += json_object_set_nocheck(standard, lowered(key, name_of(entry)), entry);
        json_decref(root);
        if (failures)
            return error_no_memory();
    }
    return 0;
}

/* An entry with ArchStdEvent takes what it lacks from the architecture's entry of that name. */
static int inherit(struct json_reader *reader, json_t *entry)
{
    const char *name = text_of(entry, "ArchStdEvent");
    if (!name)
        return 0;
    if (!reader->standard && reader->architecture) {
        if (!(reader->standard = json_object()))
            return error_no_memory();
        int result = read_standard(reader, reader->standard);
        if (result < 0) {
            json_reader_release(reader);
            return result;
        }
    }
    char key[MOST_NAME_LENGTH];
    json_t *standard = json_object_get(reader->standard, lowered(key, name));
    if (!standard)
        return error_set(EINVAL, "no file in the architecture's folder defines %.200s", name);
    return json_object_update_missing(entry, standard) ? error_no_memory() : 0;
}

void json_reader_release(struct json_reader *reader)
{
    json_decref(reader->standard);
    reader->standard = NULL;
}

/* Copies a member, if the entry has it. */
static int keep(struct arena *arena, const json_t *entry, const char *key, const char **copy)
{
    const json_t *member = json_object_get(entry, key);
    if (member && !json_is_string(member))
        return error_set(EINVAL, "%s must be a string", key);
    const char *text = text_of(entry, key);
    return !text || (*copy = arena_strdup(arena, text)) ? 0 : error_no_memory();
}

/* Likewise for a list, whose items are then separated by commas alone. */
static int keep_list(struct arena *arena, const json_t *entry, const char *key, const char **list)
{
    const char *text = NULL;
    TRY(keep(arena, entry, key, &text));
    char *end = NULL; /* of the list, which is written over the text that has been read */
    for (char *rest = (char *)text, *item; (item = strsep(&rest, ",; "));) {
        /* Ampere writes "Errata AC03_CPU_29". */
        if (!*item || strcmp(item, "Errata") == 0)
            continue;
        if (end)
            *end++ = ',';
        else
            *list = end = item;
        size_t length = strlen(item);
        end = (char *)memmove(end, item, length + 1) + length;
    }
    return 0;
}

/* ScaleUnit is a factor and then a unit, as in "100%" and "6.1e-5MiB". */
static int keep_scale(struct arena *arena, const json_t *entry, double *scale, const char **unit)
{
    const char *text = NULL;
    TRY(keep(arena, entry, "ScaleUnit", &text));
    if (!text)
        return 0;
    char *end;
    *scale = text_scan_double(text, &end);
    if (end == text || !isfinite(*scale) || *scale <= 0)
        return error_set(EINVAL, "ScaleUnit must start with a factor, unlike '%.200s'", text);
    *unit = *(end = text_trim(end)) ? end : NULL;
    return 0;
}

static int add_event(struct arena *arena, const json_t *entry, struct table *table)
{
    struct table_event event = {0};
    TRY(keep(arena, entry, "EventName", &event.name));
    TRY(keep(arena, entry, "BriefDescription", &event.about));
    if (!event.about)
        TRY(keep(arena, entry, "PublicDescription", &event.about));
    TRY(keep_list(arena, entry, "Errata", &event.errata));
    TRY(keep_scale(arena, entry, &event.scale, &event.unit));
    TRY(table_event_translate(arena, entry, &event));
    event.retire_cycles = json_number_value(json_object_get(entry, "RetirementLatencyMean"));
    return ARENA_PUSH(arena, table->events, table->event_count, event);
}

static int add_metric(struct arena *arena, const json_t *entry, const char *path,
                      struct table *table)
{
    struct table_metric metric = {.path = path};
    TRY(keep(arena, entry, "MetricName", &metric.name));
    TRY(keep(arena, entry, "MetricExpr", &metric.expression));
    TRY(keep(arena, entry, "BriefDescription", &metric.about));
    TRY(keep_list(arena, entry, "MetricGroup", &metric.groups));
    TRY(keep_scale(arena, entry, &metric.scale, &metric.unit));
    const char *unit = text_of(entry, "Unit");
    if (unit && text_starts_with(unit, "cpu_"))
        TRY(keep(arena, entry, "Unit", &metric.pmus));
    if (!metric.expression)
        return error_set(EINVAL, "it has no MetricExpr");
    return ARENA_PUSH(arena, table->metrics, table->metric_count, metric);
}

static int add_entry(struct json_reader *reader, json_t *entry, const char *path,
                     struct table *table)
{
    if (!json_is_object(entry))
        return error_set(EINVAL, "it is not an object");
    if (table->event_count + table->metric_count >= MOST_ENTRIES)
        return error_set(E2BIG, "a CPU's tables may have at most %d events and metrics",
                         MOST_ENTRIES);
    TRY(inherit(reader, entry));
    if (text_of(entry, "EventName"))
        TRY(add_event(reader->arena, entry, table));
    if (text_of(entry, "MetricName"))
        TRY(add_metric(reader->arena, entry, path, table));
    return 0;
}

static bool has_no_mask(const struct table_event *event)
{
    return strchr(event->name, '.') && event->terms && !strchr(event->terms, ',');
}

static int by_terms_and_name(const void *a, const void *b)
{
    const struct table_event *x = *(struct table_event *const *)a,
                             *y = *(struct table_event *const *)b;
    int order = strcmp(x->terms, y->terms);
    return order ? order : strcmp(x->name, y->name);
}

static bool share_stem_and_code(const struct table_event *a, const struct table_event *b)
{
    return strncmp(a->name, b->name, strcspn(a->name, ".") + 1) == 0 &&
           strcmp(a->terms, b->terms) == 0;
}

/*
 * Linux's copy of Intel's tables drops a unit mask whose low byte is 0. Several variants of an
 * event then have one code, which counts none of them.
 */
static int mark_lost_masks(struct arena *arena, struct table *table, size_t from)
{
    struct table_event **bare = NULL;
    size_t count = 0;
    for (size_t i = from; i < table->event_count; i++)
        if (has_no_mask(&table->events[i]))
            TRY(ARENA_PUSH(arena, bare, count, &table->events[i]));
    if (count)
        qsort(bare, count, sizeof(struct table_event *), by_terms_and_name);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && share_stem_and_code(bare[first], bare[end]))
            end++;
        bool has_variants = strcmp(bare[first]->name, bare[end - 1]->name) != 0;
        for (size_t i = first; has_variants && i < end; i++)
            if (bare[i]->marks & MARK_EXPERIMENTAL)
                bare[i]->marks |= MARK_LOST_MASK;
    }
    return 0;
}

int table_add_json(struct json_reader *reader, const char *path, const char *text,
                   struct table *table)
{
    json_t *root;
    TRY(parse(path, text, &root));
    struct table before = *table;
    /* The one file that is an object describes the groups of metrics. */
    int result = json_is_array(root) || text_ends_with(path, "/metricgroups.json")
                     ? 0
                     : error_set(EINVAL, "%s is not a list of events, as perf's files are", path);
    for (size_t i = 0; result >= 0 && i < json_array_size(root); i++) {
        json_t *entry = json_array_get(root, i);
        if ((result = add_entry(reader, entry, path, table)) >= 0)
            continue;
        if (name_of(entry))
            error_record_prefix("%s: %.200s", path, name_of(entry));
        else
            error_record_prefix("%s: entry %zu", path, i + 1);
        table->event_count = before.event_count;
        table->metric_count = before.metric_count;
    }
    json_decref(root);
    return result < 0 ? result : mark_lost_masks(reader->arena, table, before.event_count);
}
