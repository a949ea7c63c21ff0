/* Texts that many runs or ranks have in common, each told once. */
#pragma once

#include "analysis/name_index.h"
#include "results/result.h"

/* A time within a text, such as the 0.25 of "0.25 us". */
struct time_in_text {
    const char *text;
    int length;
    double value;
};

struct figure_range {
    struct time_in_text lowest, highest;
};

/* Texts that differ only in their times are one remark. */
struct remark {
    const char *label, *text;
    struct figure_range *ranges; /* one for each time in the text */
    size_t range_count;
    struct cpu_list runs;
};

/* Zeroed is empty. */
struct remarks {
    struct arena arena;
    struct name_index index;
    struct remark *items;
    size_t count;
};

/* The label and the text must outlive the remarks. `run` is a rank, or a run's number. */
void remarks_add(struct remarks *remarks, const char *label, const char *text, unsigned run);

/* Adds a run's notices as "warning" and "note", and its audit's warnings as "audit". */
void remarks_add_notices(struct remarks *remarks, const struct run *run, unsigned number);

/* The text, with "0.25 to 0.31" for each time that varies. */
const char *remark_words(struct arena *arena, const struct remark *remark);

void remarks_release(struct remarks *remarks);
