/* The machine in the blocks and under the labels of likwid-topology. */
#pragma once

#include "blocks.h"

struct topology_blocks {
    const struct cw_machine *machine;
    struct block info, counts, threads, sockets;
    struct block *caches, *nodes;
    size_t cache_count, node_count;
};

struct topology_blocks survey_machine(const struct cw_machine *machine, bool with_clock,
                                      bool cache_detail);
