#pragma once

#include "run/request.h"

struct profile_options {
    bool functions, lines, stacks;
};

/* Profiles each run. It needs the totals, so it must come after the other observers. */
struct observer *profile_observer(const struct profile_options *options);
/* Whether libdw is there. */
bool profile_is_possible(void);
