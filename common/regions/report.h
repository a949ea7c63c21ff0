/* From a ledger to the sections and notices of a run. */
#pragma once

#include "regions/reporting.h"

/* Completes the whole run (see whole_run.h), and adds the regions and the notices. */
int report_ledger(const struct ledger_report *report, const struct ledger_map *map);
/* The same for a copy of a ledger. It trusts the layout, and nothing in `bytes`. */
int report_ledger_copy(const struct ledger_report *report, const void *bytes, size_t size);

/* Adds the one section of a region under a group, even if it has no calls. */
int report_single(const struct ledger_report *report, const struct found_region *region,
                  size_t group);
