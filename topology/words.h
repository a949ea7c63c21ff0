/* Short texts about the machine. They last until the tool ends. Running out of memory ends it. */
#pragma once

#include "cli/message.h"
#include "machine/machine.h"

/* "1 core", "2 cores" */
const char *counted(size_t count, const char *noun);
/* "1.25 MiB" */
const char *size_text(uint64_t bytes);

/* Ascending ranges that `pin -c` takes, such as "0-3,8-62:2"; "none" for an empty set. */
const char *set_text(const struct idset *set);
const char *cpus_text(const struct cpu_list *cpus);
/* Cuts ranges short at a comma to fit the width. */
const char *shortened(const char *ranges, size_t width);
/* "(0-3) (4-7) ... (60-63)" for `count` lists that lie `stride` bytes apart. */
const char *groups_text(const struct cpu_list *first, size_t count, size_t stride, size_t width);
/* "S1", or "C0-15" for several. */
const char *domains_text(char letter, unsigned first, size_t count);
/* The domains of a letter that the CPUs lie in, as numbers and as a text such as "M0-1". */
struct idset domains_of(const struct cw_machine *machine, const struct idset *cpus, char letter);
const char *touched_domains(const struct cw_machine *machine, const struct idset *cpus,
                            char letter);

/* "L1d", "L2" */
const char *cache_name(const struct cache *cache);
const char *device_kind_name(enum device_kind kind);
const char *cpu_name(const struct cpu_identity *identity);
/* "2 sockets, 72 cores, 144 threads, 4 NUMA nodes, 504 GiB" */
const char *machine_summary(const struct cw_machine *machine);

/* Whether two domains differ only in where they lie. */
bool domains_alike(const struct cw_machine *machine, const struct domain *a,
                   const struct domain *b);
/* "all", "none" or the allowed CPUs. */
const char *allowed_text(const struct domain *domain);
