/*
 * All that planning needs to know of one machine: its PMUs, its CPU files and the group files.
 * Each is read when it is first needed, so one catalog serves one thread at a time.
 */
#pragma once

#include "machine/machine.h"

/* After -g, it starts a list of metrics from the vendor's table. */
#define METRIC_PREFIX "metric:"

struct catalog;
struct group_file;

/* The machine must outlive the catalog. */
int catalog_load(const struct cw_machine *machine, struct catalog **catalog);
void catalog_free(struct catalog *catalog);

/* Takes the vendors' tables from that folder, whose name must last. NULL changes nothing. */
int catalog_use_tables(struct catalog *catalog, const char *folder);

/* The family that the matching CPU file names, such as "Intel Ice Lake-SP"; else "generic". */
const char *catalog_cpu_name(struct catalog *catalog);

/* Reads the group file that a name or a path means. Gives 0 if there is none, else 1. */
int catalog_find_group(struct catalog *catalog, struct arena *arena, const char *text,
                       struct group_file *group);
