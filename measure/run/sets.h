/* A run's counter sets, taken together: its own, and one for each cgroup. */
#pragma once

#include "run/stages.h"

/* These act on the group whose turn it is. */
void sets_switch(struct run_state *state, bool on);
void sets_pass_turn(struct run_state *state, size_t next);
/* Gives the hardware's counters up, or takes them back. */
void sets_yield(struct run_state *state, bool yields);

void sets_read(struct run_state *state);
/* The latest readings start the next interval. */
void sets_mark(struct run_state *state);
/* Adds the rows of an interval, from the mark, or of a group's total. */
int sets_add_rows(struct run_state *state, struct cw_result *store, struct section *section,
                  uint64_t now_ns);

/* After a reading: finds the CPUs that went offline or came online, and spoils their counts. */
int sets_check_cpus(struct run_state *state, struct arena *arena, struct idset *changed);
/* Once that reading has been shown: opens those CPUs again, and closes removed cgroups. */
int sets_tend(struct run_state *state, const struct idset *changed);
/* Follows the cgroups, if they may have changed. */
int sets_update_cgroups(struct run_state *state);
