/* Turns the follower's log into an audit. */
#pragma once

#include "launch/audit.h"
#include "launch/observation.h"
#include "machine/machine.h"
#include "placement/placement.h"

int findings_from_observations(const struct observation *observations, size_t count,
                               const struct cw_machine *machine, const struct placement *placement,
                               struct arena *arena, struct audit **audit);

/* The same from the file that the follower wrote. */
int findings_from_log(int log, const struct cw_machine *machine, const struct placement *placement,
                      struct arena *arena, struct audit **audit);
