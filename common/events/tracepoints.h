/* The kernel's tracepoints, such as sched:sched_switch. tracefs has the code of each. */
#pragma once

#include "events/encoding.h"

/* Whether the text has the form SUBSYSTEM:NAME, with or without wildcards. */
bool tracepoint_has_form(const char *text);
bool tracepoint_is_pattern(const char *text);

/* Gives 1 and an encoding, or 0 if tracefs shows no such tracepoint. */
int encode_tracepoint(const struct encoder *encoder, const char *name, struct encoding *encoding);

/* Why this user cannot look tracepoints up; zeroed if nothing is in the way. */
struct gap tracepoints_gap(const struct encoder *encoder);

/* Lists the names that match a pattern, in order; none if tracefs cannot be read. */
int tracepoints_matching(const struct encoder *encoder, const char *pattern, const char ***names,
                         size_t *count);
