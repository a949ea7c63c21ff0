/* Conducts one run: of a program, of a running process, or of a stretch of time. Prints nothing. */
#pragma once

#include "run/request.h"

/*
 * Adds one run to the result and fills `outcome`, whose status is the one to end with. On failure
 * that is 125, 126 or 127, and the result has no new run. After a run that a signal asked to end,
 * further such signals are ignored, so that the results can be written.
 */
int engine_run(const struct run_request *request, struct cw_result *result,
               struct launch_outcome *outcome);

/* Fails as engine_run() would on a mistyped group or event; if strict, on a missing one too. */
int engine_check(const struct run_request *request);
