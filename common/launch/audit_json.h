/* An audit as JSON, both ways. */
#pragma once

#include <jansson.h>

#include "launch/audit.h"

/* NULL when memory runs out. */
json_t *audit_to_json(const struct audit *audit);
/* Checks all that it reads, and makes its text safe to print. */
int audit_from_json(struct arena *arena, const json_t *json, struct audit **audit);
