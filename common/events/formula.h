/*
 * Arithmetic over named values: + - * / % ^ < >, parentheses, and functions such as min and if.
 * A name is a word, which may hold dots, colons and = as in PMC0:UMASK=0x1, or any text in braces.
 */
#pragma once

#include <stddef.h>

#include "support/arena.h"

enum { FORMULA_MOST_NAMES = 256, FORMULA_MOST_DEPTH = 64, FORMULA_MOST_LENGTH = 262144 };

struct formula {
    const char *text;
    const char **names; /* each once, in order of first use */
    size_t name_count;
    struct formula_step *steps;
    size_t step_count;
};

int formula_parse(struct arena *arena, const char *text, struct formula *formula);

/* values[i] belongs to names[i]. NaN if a step that counts, such as 1/0, has no value. */
double formula_evaluate(const struct formula *formula, const double *values);

/* A name as a formula must spell it; NULL when memory runs out. */
const char *formula_quote(struct arena *arena, const char *name);

/* Gives the text that takes a name's place. */
typedef int name_replacer(void *context, const char *name, const char **replacement);
/* Copies a formula with each of its names replaced. */
int formula_rewrite(struct arena *arena, const char *text, name_replacer *replace, void *context,
                    const char **result);
