/* What likwid-perfctr prints without measuring. */
#pragma once

#include "run/engine.h"
#include "tool.h"

void list_groups(struct catalog *catalog);
void list_counters(struct catalog *catalog);
/* Those whose name has `part`, in any letter case; all for NULL. */
void list_events(struct catalog *catalog, const char *part);
void describe_groups(const struct run_request *request);

void print_cpu(const struct cpu_facts *facts);
void print_cpu_info(const struct cw_machine *machine, const struct cpu_facts *facts);
