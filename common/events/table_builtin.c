#include "events/table_builtin.h"

#include <inttypes.h>
#include <string.h>

#include "events/names.h"
#include "events/table_map.h"
#include "support/text.h"

#define CORE_PMU "core"

/* By their bits. */
static const char *const mark_names[] = {"experimental", "precise", "lost-mask"};

const struct builtin_table *builtin_table_for(const struct cpu_identity *identity, const char *name)
{
    for (const struct builtin_table *table = builtin_tables; table->name; table++)
        if (name ? strcmp(table->name, name) == 0 : cpu_id_matches(identity, table->cpus) > 0)
            return table;
    return NULL;
}

void builtin_table_write(FILE *stream, const struct table_event *event)
{
    fprintf(stream, "%s %s %s", event->name, event->pmus ? event->pmus : CORE_PMU, event->terms);
    if (event->counters)
        fprintf(stream, " on=0x%" PRIx64, event->counters);
    if (event->errata)
        fprintf(stream, " errata=%s", event->errata);
    if (event->scale)
        fprintf(stream, " scale=%.12g", event->scale);
    if (event->unit)
        fprintf(stream, " unit=%s", event->unit);
    for (size_t i = 0; i < LENGTH(mark_names); i++)
        if (event->marks & 1U << i)
            fprintf(stream, " %s", mark_names[i]);
    fputc('\n', stream);
}

static int add_line(struct arena *arena, const char *line, struct table *found)
{
    char *rest = arena_strdup(arena, line);
    if (!rest)
        return error_no_memory();
    struct table_event event = {.name = next_word(&rest)};
    event.pmus = next_word(&rest);
    event.terms = next_word(&rest);
    if (strcmp(event.pmus, CORE_PMU) == 0)
        event.pmus = NULL;
    for (char *key; (key = next_word(&rest));) {
        const char *value = cut_value(key);
        if (strcmp(key, "on") == 0)
            text_to_u64(value, &event.counters);
        else if (strcmp(key, "errata") == 0)
            event.errata = value;
        else if (strcmp(key, "scale") == 0)
            text_to_double(value, &event.scale);
        else if (strcmp(key, "unit") == 0)
            event.unit = value;
        for (size_t i = 0; i < LENGTH(mark_names); i++)
            event.marks |= (unsigned)(strcmp(key, mark_names[i]) == 0) << i;
    }
    return ARENA_PUSH(arena, found->events, found->event_count, event);
}

static int compare_line(const struct builtin_table *builtin, size_t index, const char *name)
{
    const char *line = builtin_table_text + builtin->lines[index];
    return names_compare(line, strcspn(line, " "), name);
}

int builtin_table_find(struct arena *arena, const struct builtin_table *builtin, const char *name,
                       struct table *found)
{
    size_t first = 0;
    for (size_t end = builtin->line_count; name && first < end;) {
        size_t middle = (first + end) / 2;
        if (compare_line(builtin, middle, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < builtin->line_count && !(name && compare_line(builtin, i, name));
         i++)
        TRY(add_line(arena, builtin_table_text + builtin->lines[i], found));
    return 0;
}
