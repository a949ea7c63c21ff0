/* CPU expressions as LIKWID reads them: indices wrap, and a bad term only drops out. */
#pragma once

#include "machine/machine.h"

struct cpu_choice {
    struct cpu_list cpus;
    bool is_logical;       /* a plain list was taken as indices, since the mask is restricted */
    const char **warnings; /* about what was left out */
    size_t warning_count;
};

/* The machine_flags to load with, which depend on LIKWID_IGNORE_CPUSET. */
unsigned cpu_string_needs(void);

/* A domain's usable CPUs in LIKWID's compact order, or in its cores-first order. */
int cpu_string_domain(const struct cw_machine *machine, struct arena *arena,
                      const struct domain *domain, bool cores_first, struct cpu_list *cpus);

/* Fails only if no CPU is left. With `silent`, a term may name more CPUs than its domain has. */
int cpu_string_resolve(const struct cw_machine *machine, struct arena *arena, const char *text,
                       bool silent, struct cpu_choice *choice);

/* Adds the numbers in a list such as "0,2-3" of domains of that letter; with NULL, all. */
int domain_list_parse(const struct cw_machine *machine, struct arena *arena, char letter,
                      const char *text, struct idset *numbers);
