/*
 * Counting all threads of a process, with one set of core counters a thread where that can be had.
 *
 * The process's reading is the sum of its threads' own sets. A thread that has none is a bystander,
 * and gets one from outside. Where we do not see threads start, those sets are inherited, and the
 * region's caller gets such a set too, since libraries start their pools at the first call. The own
 * sets of such heirs are then left out of the sum. Whenever a set joins or leaves the sum, `carry`
 * makes up for it, so that the sum only ever grows by work.
 */
#pragma once

#include "regions/session.h"

/* For the markers; these take the session's lock themselves. */

/* Fills the entry's start reading. */
int whole_process_start(struct marker_thread *thread, struct ledger_entry *entry);
/* For an entry that is no longer among the open ones. Gives its last reading. */
const uint64_t *whole_process_stop(struct marker_thread *thread, struct ledger_entry *entry);
void whole_process_resume_core(struct marker_thread *thread);

/* The rest needs the lock. */

int whole_process_open(struct session *session);
/* Harmless if it is not open. */
void whole_process_close(struct whole_process *whole);

/* The calling thread has got its own set, or is about to lose it. */
void whole_process_welcome(struct marker_thread *thread);
void whole_process_farewell(struct marker_thread *thread);
void whole_process_leave(struct marker_thread *thread, struct ledger_entry *entry);

void whole_process_switch(struct session *session, bool on);
