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

int dump_document(FILE *stream, json_t *document, size_t flags)
{
    /* In one piece: stderr has no buffer, and other processes may share it. */
    char *text = document ? json_dumps(document, flags) : NULL;
    json_decref(document);
    if (!text)
        return error_no_memory();
    fputs(text, stream);
    putc('\n', stream);
    free(text);
    return 0;
}

json_t *numbers_to_json(const unsigned *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = appended(array, json_integer(numbers[i]));
    return array;
}
