/* The follower's ptrace loop, which learns of each new thread, exec and exit as it happens. */
#pragma once

#include "launch/watch.h"

struct tracer {
    pid_t program;
    const struct order *order; /* NULL to place nothing */
    struct followed_tasks *tasks;
    struct watch *watch; /* NULL without an audit */
};

/* False, with errno set, if ptrace is refused. The program must be about to exec. */
bool tracer_attach(pid_t program);
/* Returns when the program has ended or needs us no longer. SIGCHLD must be blocked. */
void tracer_run(const struct tracer *tracer);
