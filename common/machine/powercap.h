/* Finds the zones in which this machine's powercap driver tells energy and limits power. */
#pragma once

#include "machine/machine.h"

struct powercap_zone {
    const char *folder;
    const char *name; /* which starts with its kind */
    unsigned socket;  /* NO_DOMAIN for the whole platform */
};

/*
 * Lists those of one kind: "package", "core", "uncore", "dram" or "psys"; with "", all. None is no
 * failure.
 */
int powercap_list(struct arena *arena, const struct cw_machine *machine, const char *kind,
                  struct powercap_zone **zones, size_t *count);
