/* What a report on regions says beside its numbers: misuse, open regions, the markers' cost. */
#pragma once

#include "regions/reporting.h"

/* Fills each region's `inner_calls`, which the other two need. */
void count_nested_calls(const struct layout *layout, const struct ledger_contents *contents);
bool markers_distort(const struct layout *layout, const struct ledger_contents *contents,
                     const struct found_region *region);
int report_notices(const struct ledger_report *report, const struct ledger_contents *contents);
