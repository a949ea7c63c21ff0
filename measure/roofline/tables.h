/* A run's roofline as tables, for the text report and the page alike. */
#pragma once

#include "analysis/roofline.h"
#include "view/footnotes.h"
#include "view/grid.h"

struct roofline_tables {
    struct grid ceilings, points; /* the second has no lines for a run without a program */
    struct footnotes footnotes;
    const char *advice; /* if nothing could be placed; else NULL */
};

/* The run must have ceilings. */
struct roofline_tables roofline_tables_of(struct arena *arena, const struct run *run);
/* "8 CPUs", "rank 3, 8 CPUs". */
const char *roofline_subject(struct arena *arena, const struct run *run);
/* "whole run", or the region. */
const char *roofline_point_name(const struct roofline_point *point);
/* To four digits, which is more than a ceiling is good for. */
const char *roofline_number(struct arena *arena, double number);

/* Prints nothing for a run without ceilings. */
void roofline_print(FILE *stream, const struct run *run);
/* The same for the first few ranks of a job, or steps of a sweep. */
void roofline_print_several(FILE *stream, const struct cw_result *result);
