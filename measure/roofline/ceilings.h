/* Measures the peak FLOP/s and the bandwidth of each cache level and of DRAM on some CPUs. */
#pragma once

#include "results/result.h"

struct ceilings {
    struct ceiling *items;
    size_t count;
    struct notice *notices;
    size_t notice_count;
};

/* Takes a second or two. The machine needs MACHINE_CACHES. */
int ceilings_measure(struct arena *arena, const struct cw_machine *machine,
                     const struct idset *cpus, struct ceilings *ceilings);
/* Gives the run a copy. */
int ceilings_store(const struct ceilings *ceilings, struct cw_result *result, struct run *run);
