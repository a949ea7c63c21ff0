/* Which CPUs likwid-mpirun gives to the ranks of one host. */
#pragma once

#include "machine/machine.h"

/* The options as typed; each may be NULL. */
struct rank_layout {
    const char *per_domain, *expressions, *threads, *distance;
};

/* Ends the program on a mistake that every rank would find. */
void rank_layout_check(const struct rank_layout *layout);
/* How many ranks it puts on a host like this one; 0 if it leaves that open. */
unsigned rank_layout_capacity(const struct rank_layout *layout, const struct cw_machine *machine);
/* A list for each of `count` ranks. Ends the program if they do not fit. */
struct cpu_list *rank_layout_divide(const struct rank_layout *layout,
                                    const struct cw_machine *machine, unsigned count);
