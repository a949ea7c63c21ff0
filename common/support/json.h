/* Builds JSON with jansson, so that running out of memory needs one check, at the end. */
#pragma once

#include <jansson.h>

/* Adds to an array. Gives NULL, and frees both, if either is NULL or memory runs out. */
json_t *appended(json_t *array, json_t *item);
/* The same for an object. */
json_t *with_member(json_t *object, const char *key, json_t *member);
/* An array of numbers, such as a list of CPUs. */
json_t *numbers_to_json(const unsigned *numbers, size_t count);
/* Writes a document and a line end, and frees it. NULL stands for memory having run out. */
int dump_document(FILE *stream, json_t *document, size_t flags);
