/* What a signal does to a followed process, as its status in /proc tells. */
#pragma once

#include "launch/tasks.h"

enum disposition {
    DISPOSITION_ACTS,     /* a handler runs, or the process stops or ends */
    DISPOSITION_IGNORED,  /* by default, or by the program's choice */
    DISPOSITION_SHIELDED, /* it has no handler, and the process is the first of a PID namespace */
};

enum disposition disposition_of(const struct process *process, int signal_number);
