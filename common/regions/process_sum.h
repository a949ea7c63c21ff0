/*
 * Adds up the counter sets that whole_process.h describes, for a whole-process region and for the
 * whole run's counts in the ledger. All of it needs the session's lock.
 */
#pragma once

#include "regions/session.h"

/* With +1 before a set leaves the sum, and -1 before it joins. */
void process_sum_carry(struct session *session, struct counter_set *set, int weight);
void process_sum_read(struct session *session, size_t group, uint64_t *words);

/* Each brings the ledger's whole run up to date: for the calling thread; for all threads. */
void thread_publish(struct marker_thread *thread);
void process_sum_publish(struct session *session);
/* process_sum_publish() and process_sum_read() in one, so that each set is read only once. */
void process_sum_publish_and_read(struct session *session, size_t group, uint64_t *words);
