#include "analysis/name_index.h"

#include <stdarg.h>
#include <stdio.h>

#include "support/error.h"

int name_index_number(struct name_index *index, const char *format, ...)
{
    char *name;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&name, format, arguments);
    va_end(arguments);
    if (length < 0)
        return error_no_memory();
    if (!index->numbers)
        index->numbers = json_object();
    json_t *known = json_object_get(index->numbers, name);
    int number =
        (int)(known ? json_integer_value(known) : (json_int_t)json_object_size(index->numbers));
    if (!known && json_object_set_new_nocheck(index->numbers, name, json_integer(number)) < 0)
        number = error_no_memory();
    free(name);
    return number;
}

void name_index_release(struct name_index *index)
{
    json_decref(index->numbers);
    index->numbers = NULL;
}
