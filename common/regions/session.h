/* A session's life, its lock, and the epoch by which threads notice a change. */
#pragma once

#include "regions/state.h"

/* 0 while measuring is off. */
extern uint64_t session_epoch __attribute__((visibility("hidden")));
extern struct session *session_current;

void session_lock(void);
void session_unlock(void);
bool session_locked_by_caller(void);

/* The rest needs the lock. */

/* A session with no ledger yet, for session_release(); NULL with a message. */
struct session *session_new(void);
/* Gives it the ledger and the shared units of the `measure` that listens on that socket. */
int session_connect(struct session *session, const char *socket_name);
void session_release(struct session *session);

/* Call it after a change of `session_current` or of its group. */
void session_advance_epoch(void);
/* Tells the ledger that this process begins or ceases to use the active group. */
void session_use_group(struct session *session, bool on, uint64_t now);
/* How long the group has been the active one. */
uint64_t session_group_ticks(const struct session *session, size_t group, uint64_t now);

/* Adds a record for the calling thread to the ledger; NULL with a message. */
struct ledger_thread *session_new_record(struct session *session);

/* Whether all CPUs that a thread may run on are among those on which threads count. */
bool session_covers_thread(const struct session *session, pid_t id);
/* Opens a thread's counters, and starts the active group's. Any failure goes into the ledger. */
int session_open_counters(struct session *session, struct counter_set *set, struct target target);
