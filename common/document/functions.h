/* A profile's functions and libraries as tables, hottest first, with the group's metrics. */
#pragma once

#include "analysis/ranks.h"
#include "document/document.h"

enum { MOST_FUNCTIONS_SHOWN = 20 };

/* The sampled topics of one group, of a run, a job or repeats. */
struct function_list {
    const struct topic **topics;
    size_t count;
    const void *context;
    /* The sheet holds until the next one is made. */
    struct sheet (*sheet_of)(const struct function_list *list, size_t index);
    /* Adds a chapter with all of a topic's values and gives its index; may be NULL. */
    size_t (*describe)(const struct function_list *list, size_t index, const struct sheet *sheet);
};

void describe_functions(struct document *document, const struct function_list *list);

/* A function's name as a row's label. Unless the document is verbose, a long one is cut short. */
const char *function_words(struct document *document, const char *name);
/* Two cells: an amount's share of a whole, with a bar, and the margin of that share. */
void fill_share(struct document *document, struct grid_cell *cells, const struct value *amount,
                double whole);
