/* What the JSON writer and reader share with each other and with views that embed results. */
#pragma once

#include <jansson.h>

#include "results/sheet.h"

#define RESULT_FORMAT_NAME "corewise-result"

extern const char *const scope_kind_names[SCOPE_WHOLE + 1];

/* {"status": ..., "value": ...}, with null for a missing number. NULL when memory runs out. */
json_t *value_to_json(const struct value *value);
/* {"events": {...}, "metrics": {...}} for one statistic of a sheet. */
json_t *statistic_to_json(const struct sheet *sheet, enum statistic statistic);

json_t *section_to_json(const struct run *run, const struct section *section);
json_t *run_to_json(const struct run *run, bool with_intervals);

/* Adds to an array. Gives NULL, and frees both, if either is NULL or memory runs out. */
json_t *appended(json_t *array, json_t *item);
/* The same for an object. */
json_t *with_member(json_t *object, const char *key, json_t *member);
/* Writes a document and a line end, and frees it. NULL stands for memory having run out. */
int dump_document(FILE *stream, json_t *document, size_t flags);
