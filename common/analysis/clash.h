/* Finds ranks whose audits show busy threads bound to the same single CPU of a host. */
#pragma once

#include "analysis/ranks.h"

struct rank_clash {
    const struct run *first, *second; /* of the first clash; NULL if there is none */
    unsigned cpu;
    size_t count; /* of all clashes */
};

int job_find_clash(struct arena *arena, const struct job *job, struct rank_clash *clash);
