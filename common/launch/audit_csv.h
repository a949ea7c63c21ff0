/* Writes a placement audit as CSV. */
#pragma once

#include <stdio.h>

#include "launch/audit.h"

/* Rows for the header of a result's CSV, as the metrics of a group "audit". -1 is no rank. */
int audit_write_csv(FILE *stream, const struct audit *audit, const char *host, int rank);
