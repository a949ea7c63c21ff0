/* What concerns all threads of a session at once. All of it needs the session's lock. */
#pragma once

#include "regions/session.h"

/* Call it once, and without the lock. */
void round_watch_forks(void);
/* Makes the session current, and takes over the caller's reference. */
void round_begin(struct session *session);
/* Publishes what all threads have counted, stops their counters and hands the reference back. */
struct session *round_end(void);
void round_switch_group(struct session *session, size_t group);
