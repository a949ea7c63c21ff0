/*
 * Reads the JSON of a result without the bulk of it. jansson's tree takes many times the memory of
 * its text, so the sections of a run, which may be very many, are left to be parsed one by one.
 */
#pragma once

#include <jansson.h>

/*
 * As json_loadb() for the first of several documents, or for a section. In the outline that it
 * gives, each section of a run is a number: the offset of its text in `bytes`. What a reader works
 * out anew is null: the summary, a section's statistics and a row's metrics.
 */
json_t *outline_load(const char *bytes, size_t size, json_error_t *error);
