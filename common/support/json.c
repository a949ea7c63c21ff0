#include "support/json.h"

#include "support/error.h"

json_t *appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *with_member(json_t *object, const char *key, json_t *member)
{
    if (json_object_set_new(object, key, member) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static int dump(FILE *stream, json_t *json, size_t flags)
{
    /* In one piece: stderr has no buffer, and other processes may share it. */
    char *text = json ? json_dumps(json, flags) : NULL;
    json_decref(json);
    if (!text)
        return error_no_memory();
    fputs(text, stream);
    free(text);
    return 0;
}

int dump_document(FILE *stream, json_t *document, size_t flags)
{
    TRY(dump(stream, document, flags));
    putc('\n', stream);
    return 0;
}

int dump_members(FILE *stream, json_t *object)
{
    return dump(stream, object, JSON_COMPACT | JSON_EMBED);
}

int list_open_head(struct json_list *list, json_t *head)
{
    putc('{', list->stream);
    return dump(list->stream, head, list->flags | JSON_EMBED);
}

void list_open_items(struct json_list *list, const char *key)
{
    fprintf(list->stream, ", \"%s\": [", key);
    list->has_items = false;
}

int list_open(struct json_list *list, json_t *head, const char *key)
{
    TRY(list_open_head(list, head));
    list_open_items(list, key);
    return 0;
}

struct json_list list_add_nested(struct json_list *list)
{
    fprintf(list->stream, "%s%s", list->has_items ? "," : "", list->is_one_line ? "" : "\n");
    list->has_items = true;
    return *list;
}

int list_add(struct json_list *list, json_t *item)
{
    return dump(list_add_nested(list).stream, item, list->flags);
}

void list_close(const struct json_list *list)
{
    fputs("]}", list->stream);
}

json_t *numbers_to_json(const unsigned *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = appended(array, json_integer(numbers[i]));
    return array;
}
