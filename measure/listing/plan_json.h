/* A plan as JSON, for -H and --explain. */
#pragma once

#include "listing/survey.h"

/* Adds "cpus" and "groups". */
void plan_describe(const struct event_survey *survey, const struct plan *plan, json_t *root);
void plan_write_rows(FILE *stream, const struct texts *columns, const json_t *root);
