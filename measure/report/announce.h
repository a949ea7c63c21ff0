/* What cannot be counted is said before the program starts, and then not again below it. */
#pragma once

#include "document/footnotes.h"

/* Says on stderr what the groups' gaps rule out, once for each cause, unless -q. */
void announce_gaps(const struct group *groups, size_t group_count);
/* Takes what that rank has said before its program started for said by this process. */
void announced_by_rank(const struct run *run);

/* The causes that have been said. */
extern struct footnotes announced_gaps;
