/* How much memory can be taken before the OOM killer strikes. All figures are bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/idset.h"

struct node_memory {
    int64_t total, free;
    int64_t droppable; /* cached files that are clean and that nobody has mapped */
};

bool room_read_node(unsigned node, struct node_memory *memory);
/* What the kernel keeps back on a node: its zones' watermarks and protection. */
int64_t room_node_reserve(unsigned node);

/* The folders of our memory cgroup and of all above it. */
struct cgroups {
    const char **folders;
    size_t count;
};

int room_find_cgroups(struct arena *arena, struct cgroups *cgroups);
/* What is left below the tightest limit; INT64_MAX without one. */
int64_t room_in_cgroups(const struct cgroups *cgroups);
/* Whether that is less than the free memory and the cached files of one of the nodes. */
bool room_is_short_of(const struct idset *nodes);
