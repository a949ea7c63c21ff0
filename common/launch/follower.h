/*
 * The follower is a process beside the program. It places the threads of a static program, which
 * takes no preloaded library, and it records an audit. docs/architecture.md has a diagram.
 */
#pragma once

#include <sys/types.h>

#include "placement/order.h"

/* Called by the program's process: lets that process, and its descendants, follow this one. */
void follower_admit(pid_t ancestor);

/*
 * Forks the follower of a process that is about to exec, and returns its id once it follows. It
 * ends with the program. `order` is NULL to place nothing; `log` takes the audit's observations,
 * or is -1. Where ptrace is refused an audit makes do with samples, and without one the follower
 * says on stderr that it cannot place threads. If the caller is the program itself, `is_hidden`
 * keeps the follower from its calls of wait(); the caller must have a single thread then.
 */
pid_t follower_start(pid_t program, const struct order *order, int log, bool is_hidden);
