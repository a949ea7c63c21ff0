/*
 * What both kinds of OpenMP runtime tell us. A thread's region is open only while it works, so its
 * counts leave out its spinning. The thread that leads the team also times it from fork to join.
 * A team within a team counts as work of the outer one.
 */
#pragma once

#include "sites.h"

struct team {
    struct code_site *site;
    const struct open_labels *labels; /* the leader's, for which the others work too */
    uint64_t start_tick;
    unsigned size;
    bool is_nested;
};

/* For the leader. The team lasts until team_end(). */
struct team *team_begin(struct code_site *site);
void team_end(struct team *team);

/* For each member, as it starts to work. Only the leader need know the size. */
void team_join(struct team *team, bool is_leader, unsigned size);
/* Switches between work and waiting, and gives what to switch back to. */
bool team_work(bool is_working);

/* That of the calling thread's team, or NULL. */
struct code_site *team_site(void);
