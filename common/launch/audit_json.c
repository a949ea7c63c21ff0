#include "launch/audit_json.h"

#include <limits.h>

#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

typedef int item_reader(struct arena *arena, json_t *json, void *item);

static json_t *write_figure(int64_t figure)
{
    return figure == AUDIT_UNKNOWN ? json_null() : json_integer(figure);
}

/* As ranges: an unpinned thread of a large node would list hundreds of numbers. */
static json_t *write_set(const struct idset *set)
{
    struct arena arena = {0};
    json_t *text = json_string(idset_text(&arena, set));
    arena_release(&arena);
    return text;
}

static json_t *write_thread(const struct audit_thread *thread)
{
    return json_pack("{sI sI sI ss so so so so}", "process", (json_int_t)thread->process, "id",
                     (json_int_t)thread->id, "number", (json_int_t)thread->number, "name",
                     thread->name, "allowed", write_set(&thread->allowed), "seen",
                     write_set(&thread->seen), "cpu_ns", write_figure(thread->cpu_ns), "migrations",
                     write_figure(thread->migrations));
}

static json_t *write_node(const struct audit_node *node)
{
    return json_pack("{sI sb sI sI}", "number", (json_int_t)node->number, "local", node->local,
                     "pages", (json_int_t)node->pages, "bytes", (json_int_t)node->bytes);
}

static json_t *write_warning(const struct audit_warning *warning)
{
    return json_pack("{ss ss}", "kind", warning->kind, "text", warning->text);
}

json_t *audit_to_json(const struct audit *audit)
{
    json_t *threads = json_array(), *nodes = json_array(), *warnings = json_array();
    for (size_t i = 0; i < audit->thread_count; i++)
        threads = appended(threads, write_thread(&audit->threads[i]));
    for (size_t i = 0; i < audit->node_count; i++)
        nodes = appended(nodes, write_node(&audit->nodes[i]));
    for (size_t i = 0; i < audit->warning_count; i++)
        warnings = appended(warnings, write_warning(&audit->warnings[i]));
    return json_pack("{so so so so}", "cpus", numbers_to_json(audit->cpus.cpus, audit->cpus.count),
                     "threads", threads, "nodes", nodes, "warnings", warnings);
}

static int read_count(const json_t *json, json_int_t limit, int64_t *count)
{
    *count = json_integer_value(json);
    if (!json_is_integer(json) || *count < 0 || *count > limit)
        return error_set(EINVAL, "a number is missing, negative or too large");
    return 0;
}

static int read_id(const json_t *json, json_int_t limit, unsigned *id)
{
    int64_t count;
    TRY(read_count(json, limit, &count));
    *id = (unsigned)count;
    return 0;
}

static int read_figure(const json_t *json, int64_t *figure)
{
    *figure = AUDIT_UNKNOWN;
    return json_is_null(json) ? 0 : read_count(json, INT64_MAX, figure);
}

static int read_text(struct arena *arena, const json_t *object, const char *key, const char **text)
{
    const char *value = json_string_value(json_object_get(object, key));
    if (!value)
        return error_set(EINVAL, "\"%s\" must be a string", key);
    return (*text = text_printable(arena, value)) ? 0 : error_no_memory();
}

static int read_set(struct arena *arena, const json_t *object, const char *key, struct idset *set)
{
    const char *text;
    TRY(read_text(arena, object, key, &text));
    return idset_add_text(arena, set, text);
}

static int read_cpu(struct arena *arena, json_t *json, void *cpu)
{
    (void)arena;
    return read_id(json, ID_LIMIT - 1, cpu);
}

static int read_thread(struct arena *arena, json_t *json, void *item)
{
    struct audit_thread *thread = item;
    TRY(read_id(json_object_get(json, "process"), INT_MAX, &thread->process));
    TRY(read_id(json_object_get(json, "id"), INT_MAX, &thread->id));
    TRY(read_id(json_object_get(json, "number"), UINT_MAX, &thread->number));
    TRY(read_text(arena, json, "name", &thread->name));
    TRY(read_set(arena, json, "allowed", &thread->allowed));
    TRY(read_set(arena, json, "seen", &thread->seen));
    TRY(read_figure(json_object_get(json, "cpu_ns"), &thread->cpu_ns));
    return read_figure(json_object_get(json, "migrations"), &thread->migrations);
}

static int read_node(struct arena *arena, json_t *json, void *item)
{
    (void)arena;
    struct audit_node *node = item;
    node->local = json_is_true(json_object_get(json, "local"));
    TRY(read_id(json_object_get(json, "number"), ID_LIMIT - 1, &node->number));
    TRY(read_count(json_object_get(json, "pages"), INT64_MAX, &node->pages));
    return read_count(json_object_get(json, "bytes"), INT64_MAX, &node->bytes);
}

static int read_warning(struct arena *arena, json_t *json, void *item)
{
    struct audit_warning *warning = item;
    TRY(read_text(arena, json, "kind", &warning->kind));
    return read_text(arena, json, "text", &warning->text);
}

/* Appends each element under a key to an array that grows as with ARENA_APPEND(). */
static int read_array(struct arena *arena, const json_t *audit, const char *key,
                      item_reader *read_item, void *items_address, size_t *count, size_t size)
{
    const json_t *array = json_object_get(audit, key);
    int result = json_is_array(array) ? 0 : error_set(EINVAL, "must be an array");
    for (size_t i = 0; result == 0 && i < json_array_size(array); i++) {
        void *item = arena_append(arena, items_address, count, size);
        result = item ? read_item(arena, json_array_get(array, i), item) : error_no_memory();
    }
    return result < 0 ? error_prefix(result, "the audit's \"%s\"", key) : 0;
}

#define READ_ARRAY(key, reader, items, count)                                                      \
    read_array(arena, json, key, reader, &(items), &(count), sizeof *(items))

int audit_from_json(struct arena *arena, const json_t *json, struct audit **audit)
{
    struct audit *read = ARENA_NEW(arena, struct audit, 1);
    if (!read)
        return error_no_memory();
    TRY(READ_ARRAY("cpus", read_cpu, read->cpus.cpus, read->cpus.count));
    TRY(READ_ARRAY("threads", read_thread, read->threads, read->thread_count));
    TRY(READ_ARRAY("nodes", read_node, read->nodes, read->node_count));
    TRY(READ_ARRAY("warnings", read_warning, read->warnings, read->warning_count));
    *audit = read;
    return 0;
}
