/* What a handle stands for. */
#pragma once

#include "selection.h"

struct papi_event_set {
    bool running;
    bool has_component; /* from its first event on */
    enum component_index component;
    int handle;
    const void *starter; /* tells the thread that started it */
    PAPI_overflow_handler_t handler;
    struct event_selection selection;
};

enum set_requirement { EXISTS = 0, STOPPED = 1 << 0, RUNNING = 1 << 1, COMPONENT = 1 << 2 };

int event_set_find(int handle, unsigned requirements, struct papi_event_set **set);

/* What a set has at first, when it gets its component. */
extern struct default_options {
    _Atomic int domain;
    _Atomic bool is_system_wide;
    _Atomic int poll_ns;
} defaults;
