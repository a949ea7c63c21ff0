/* Translates the vendor's fields of a table's event into the kernel's PMUs and terms. */
#pragma once

#include <jansson.h>

#include "events/table.h"
#include "support/arena.h"

/* Fills in the PMUs, terms, counters and marks of an event that has its name. */
int table_event_translate(struct arena *arena, const json_t *entry, struct table_event *event);

/*
 * For an event of Skylake-SP's caching agent. Its tables mean the second of two filter registers.
 * That is the upper half of config1, as the kernel's filter_opc0 shows, yet most releases of Linux
 * leave the value in the lower half.
 */
int table_mend_filter(struct arena *arena, const char **terms);
