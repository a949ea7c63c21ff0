/* A program's view of its own totals. */
#pragma once

#include "regions/session.h"
#include "support/error.h"

#define error_measuring_is_off()                                                                   \
    error_set(ENODATA, "measuring is off; run under measure -m, or call cw_marker_open()")

/* All that the session's ledger holds by now. NULL on failure. */
int totals_of_session(struct session *session, struct cw_result **result);
