/* How the threads of a parallel region divide its time into work and waiting. */
#pragma once

#include "regions/reporting.h"

/* Completes an OpenMP region's section, which has a row for each visit with calls, and no other. */
int team_time_add(const struct ledger_report *report, const struct found_region *region,
                  struct section *section);
