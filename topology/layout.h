/*
 * The plan of a drawing, for the terminal and for SVG alike. Each socket is cut into strips of
 * cores side by side. Above the cores lie bands of boxes: devices, dies, NUMA nodes, caches, kinds.
 */
#pragma once

#include "view.h"

enum box_role {
    BOX_GPU,
    BOX_NETWORK,
    BOX_DIE,
    BOX_MEMORY,
    BOX_SHARED_CACHE,
    BOX_PRIVATE_CACHE,
    BOX_KIND
};

struct box {
    enum box_role role;
    size_t first, count;   /* columns of its strip */
    const char *labels[3]; /* ever shorter; all NULL where the band has a gap */
};

struct band {
    struct box *boxes;
    size_t box_count;
};

struct core {
    const struct machine_cpu *threads;
    size_t thread_count;
};

struct strip {
    const char *title; /* of the socket that begins here, or NULL */
    const struct core *cores;
    size_t core_count, most_threads;
    struct band *bands;
    size_t band_count;
};

struct drawing_plan {
    struct strip *strips;
    size_t strip_count, widest;
    const char **notes; /* lines below the drawing */
    size_t note_count;
};

/* With `merge_private`, the equal private caches of neighbouring cores make one box. */
struct drawing_plan lay_out(const struct view *view, size_t most_columns, bool merge_private);

/* device_bands.c: a box over the cores nearest each GPU, and one for their network cards. */
void add_device_bands(const struct cw_machine *machine, struct strip *strip);
/* A line for each device that is near no single socket, and so has no box. */
void add_device_notes(const struct cw_machine *machine, struct drawing_plan *layout);

/* The longest label of at most `room` characters, or "". */
const char *box_label(const struct box *box, size_t room);
/* "12", or "(12)" for a CPU that is not allowed. */
const char *cpu_label(const struct machine_cpu *cpu);
/* "#3" for the highlighted thread on this CPU, "#3+" if there are more, or "". */
const char *thread_label(const struct view *view, const struct machine_cpu *cpu);
