/* The steps of a scaling sweep, which are numbers of CPUs or of ranks. */
#pragma once

#include "machine/machine.h"

/* Reads a list such as "1,2,4-8". */
int steps_parse(struct arena *arena, const char *text, struct idset *steps);

/*
 * The CPUs of an expression in the order that a sweep adds them. Whole domains, as in "S0@S1", name
 * no order, so all their cores come before any SMT sibling. Any other expression keeps its own.
 */
int steps_order_cpus(const struct cw_machine *machine, struct arena *arena, const char *expression,
                     struct cpu_list *cpus);

/*
 * Every count for a short list. For a long one, growing strides and the counts after which the
 * list reaches another domain or the first sibling. The machine must have its caches and kinds.
 */
int steps_for_cpus(const struct cw_machine *machine, struct arena *arena,
                   const struct cpu_list *cpus, struct idset *steps);

/* Doubles the ranks up to one host's part of them, and then the hosts. */
int steps_for_ranks(struct arena *arena, unsigned ranks, unsigned hosts, struct idset *steps);
