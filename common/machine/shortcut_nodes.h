/* The NUMA nodes on the short path of shortcut.h. */
#pragma once

#include "machine/sharing.h"

/* Fills in the machine's nodes and SHARED_NODE, once the packages are known. False if unsure. */
bool shortcut_read_nodes(struct cw_machine *machine, struct sharing *sharing, bool with_memory);
