/* The steps by which machine_load() turns hwloc's tree into the model, in their order. */
#pragma once

#include <hwloc.h>

#include "machine/formats.h"
#include "machine/numbering.h"

struct machine_loader {
    struct cw_machine *machine;
    struct arena *arena; /* the machine's */
    unsigned flags;
    hwloc_topology_t topology;
    hwloc_obj_t *threads; /* hwloc's object for each of machine->cpus */
};

/* Points hwloc at a file or a synthetic description. `scratch` must last until it has loaded. */
int choose_input(hwloc_topology_t topology, struct arena *scratch, const char *input);

int read_saved_files(struct machine_loader *loader);
int read_cpus(struct machine_loader *loader);
int read_identity(struct machine_loader *loader);
int read_memory(struct machine_loader *loader);
int read_caches(struct machine_loader *loader);
int read_kinds(struct machine_loader *loader);
int read_devices(struct machine_loader *loader);
int write_xml(struct machine_loader *loader);

/* Notes the model's identity in hwloc's tree, where read_identity() finds it again. */
int store_identity(struct machine_loader *loader);

/* Adds the members of one of hwloc's sets. */
int idset_add_bitmap(struct arena *arena, struct idset *set, hwloc_const_bitmap_t bitmap);
/* The outermost cache that holds a thread's data, or NULL. */
hwloc_obj_t last_level_of(hwloc_obj_t thread);
