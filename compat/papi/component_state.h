/* What a component can count on this machine, found by trying. */
#pragma once

#include "components.h"

/* How many events it can count at once. */
int component_counters(enum component_index component);

/* Whether the kernel lets a thread read its core counters without a system call. */
bool component_reads_directly(void);

struct component_state {
    int disabled; /* one of PAPI's codes */
    char reason[PAPI_HUGE_STR_LEN];
    int preset_count;
    struct component_events events;
};

void component_examine(enum component_index component, struct component_state *state);
