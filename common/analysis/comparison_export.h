/* A comparison as JSON and CSV, on its own or as the summary of a result. */
#pragma once

#include <stdio.h>

#include "analysis/comparison.h"
#include "support/json.h"

json_t *notices_to_json(const struct notices *notices);
/* Adds to `head`, and leaves the list of changes open. */
int comparison_write_members(struct json_list *list, json_t *head,
                             const struct comparison *comparison);
void comparison_csv_body(FILE *stream, const struct comparison *comparison);
