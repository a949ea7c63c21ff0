/* What the automatic regions say of the whole run: its efficiencies, and its work outside MPI. */
#pragma once

#include "regions/reporting.h"

/* Call it once the run has its regions. It adds nothing if the program switches groups. */
int efficiency_add(const struct ledger_report *report, const struct ledger_contents *contents);
