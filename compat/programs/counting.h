/* A measurement with LIKWID's habits, for likwid-perfctr and for each rank of likwid-mpirun. */
#pragma once

#include "run/engine.h"
#include "tool.h"

/* Loads the catalog, and fills in `facts`. */
struct run_request counting_request(const struct cw_machine *machine, const struct texts *groups,
                                    struct cpu_facts *facts);
/* Whether the site's LIKWID would know all of these groups, as they were typed. */
bool counting_suits_site(const struct run_request *request, const struct texts *groups);
/* Pins the command, unless `pin` is false, and counts on those CPUs. */
void counting_choose_cpus(struct run_request *request, struct cpu_list cpus, bool pin,
                          const char *skip);
/* Counts the command's regions; otherwise all on the CPUs, where that is allowed and wanted. */
void counting_choose_subject(struct run_request *request, bool regions, bool only_command);

/*
 * Gives the status to end with. After a failure the result has no run. Unless there is a `starting`
 * to call, it first says what cannot be counted.
 */
int counting_run(const struct run_request *request, observer_call *starting,
                 struct cw_result *result);
