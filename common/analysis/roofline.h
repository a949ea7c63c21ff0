/* Places a run and its regions under the run's ceilings, from counted or from declared work. */
#pragma once

#include <stdio.h>

#include <jansson.h>

#include "results/evaluate.h"

enum roofline_figure {
    ROOFLINE_FLOPS,     /* MFLOP/s */
    ROOFLINE_BANDWIDTH, /* MBytes/s, at the level of `traffic` */
    ROOFLINE_INTENSITY,
    ROOFLINE_SHARE, /* of the binding ceiling, in percent */
    ROOFLINE_FIGURE_COUNT,
};

struct roofline_point {
    const char *region; /* NULL for the whole run */
    struct value figures[ROOFLINE_FIGURE_COUNT];
    const struct ceiling *binding; /* NULL unless the share has a number */
    const char
        *own_caveat;    /* the end of `caveat`, after the note of the point's section; or NULL */
    const char *caveat; /* sentences, or NULL */
};

/* The whole run comes first. There are none without ceilings, or without a section. */
int roofline_place(struct arena *arena, const struct run *run, struct roofline_point **points,
                   size_t *count);

/* NULL if the run has none of that kind. */
const struct ceiling *roofline_ceiling(const struct run *run, enum ceiling_kind kind);
/* "whole run", or the region. */
const char *roofline_point_name(const struct roofline_point *point);
/* "8 CPUs", "rank 3, 8 CPUs"; NULL when memory runs out. The run must have ceilings. */
const char *roofline_subject(struct arena *arena, const struct run *run);
/* "memory" or "compute". */
const char *roofline_side(const struct ceiling *ceiling);
/* "MBytes/s" or "MFLOP/s". */
const char *roofline_unit(const struct ceiling *ceiling);

/* Rows for the ceilings and the points, in the group "Roofline". */
int roofline_write_csv(FILE *stream, const struct run *run);
/* An array of the points; NULL when memory runs out. */
json_t *roofline_to_json(const struct run *run);
