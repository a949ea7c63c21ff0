/* What the other parts need of the low-level calls. */
#pragma once

#include "handles.h"

enum set_requirement {
    EXISTS = 0,
    STOPPED = 1 << 0,
    RUNNING = 1 << 1,
    COMPONENT = 1 << 2,
    FILLED = 1 << 3, /* it has an event */
};

int event_set_find(int handle, unsigned requirements, struct papi_event_set **set);

/* What a set has at first, when it gets its component. */
extern struct default_options {
    _Atomic int domain;
    _Atomic bool is_system_wide;
    _Atomic int poll_ns;
} defaults;
