/*
 * A thread's life in a session. It gets its counters when it starts, where we see that, and else at
 * its first marker. It gets a record in the ledger only if it marks regions.
 */
#pragma once

#include "regions/session.h"

/* Never NULL: a thread without state has one whose epoch matches none. */
extern _Thread_local struct marker_thread *this_thread __attribute__((visibility("hidden")));

/* For a thread that has just started. It takes the lock itself, as does the next. */
void thread_begin(void);
/* Gives the caller its record. False if its counters had better wait for its first marker. */
bool thread_begin_main(void);

/* The rest needs the session's lock. */

/* Gives the caller all that markers need, or NULL if measuring is off. 1 if that is new. */
int thread_make_ready(struct marker_thread **thread);
/* Splits the open regions by group. `punctual` if this thread made the switch just now. */
void thread_catch_up(struct marker_thread *thread, bool punctual);
void thread_drop_own(void);
/* `session` may be NULL. */
void threads_forget_after_fork(struct session *session);
