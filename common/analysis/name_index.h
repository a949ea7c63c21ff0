/* Numbers names in order of first use. */
#pragma once

#include <jansson.h>

#include "support/macros.h"

/* Zeroed is empty. */
struct name_index {
    json_t *numbers;
};

/* The number of the name that the format gives: the count so far if it is new. Or -ENOMEM. */
int name_index_number(struct name_index *index, const char *format, ...) PRINTF_LIKE(2, 3);
void name_index_release(struct name_index *index);
