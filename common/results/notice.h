/*
 * What a run has to say beside its numbers. Programs and views go by the code and the figures, and
 * never look into the sentence.
 */
#pragma once

#include <stdbool.h>

#include "support/arena.h"

enum { MOST_FIGURES = 5 };

/*
 * A number, or a word such as a region's name, that a notice is about. A number with decimals is a
 * measurement, which several runs tell as one range. A word or a whole number, such as a CPU's,
 * says what the notice is about, so notices that differ in one stay apart.
 */
struct figure {
    const char *name;
    double number;
    int decimals;
    const char *word; /* stands in place of the number, unless it is NULL */
};

struct notice {
    const char *code; /* such as "cpu-offline"; NULL in a result from before notices had codes */
    bool is_warning;
    const char *pattern;                 /* whole sentences, with {NAME} for each figure */
    struct figure figures[MOST_FIGURES]; /* up to the first without a name */
};

struct notices {
    struct notice *items;
    size_t count;
};

size_t notice_figure_count(const struct notice *notice);

/* What notices that say the same, apart from measurements, have in common; or NULL as below. */
const char *notice_key(struct arena *arena, const struct notice *notice);

/* The pattern with its figures filled in; NULL when memory runs out. */
const char *notice_text(struct arena *arena, const struct notice *notice);

/* A deep copy whose text is safe to print. */
int notice_copy(struct arena *arena, struct notice *copy, const struct notice *notice);
