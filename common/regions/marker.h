/* What the other calls of the marker API need from the start and stop. */
#pragma once

#include "regions/thread.h"

/* The caller's state, caught up with the session. 0 and NULL while measuring is off. */
int thread_get(struct marker_thread **thread);

/* For a caller that has the entry already. */
int marker_start(struct marker_thread *thread, struct ledger_entry *entry);
int marker_stop(struct marker_thread *thread, struct ledger_entry *entry);

/*
 * Runs the markers on the thread's trial entry, so that their pages are in place before a region
 * counts faults. The first thread to use a group also times them.
 */
void marker_rehearse(struct marker_thread *thread);
