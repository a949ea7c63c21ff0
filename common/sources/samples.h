/* What makes a counting event a sampling one. It goes on counting exactly. */
#pragma once

#include <linux/perf_event.h>

#include "sources/source.h"

/*
 * A sample has the event's id, the address, the task and the time; then the period if that varies,
 * and the registers and the stack if they were asked for. Other records end with task, time and id.
 */
void sample_request_apply(const struct sample_request *request, struct perf_event_attr *attributes);
