/* Values in the words of a report, the same in every locale. NULL means that memory ran out. */
#pragma once

#include "results/evaluate.h"

/* "~" for a value that is extrapolated, "*" for one that is partial, both, or neither. */
const char *value_mark(const struct value *value);
/* The decimals that the value needs to be read; -1 if it is whole or has no number. */
int value_decimals(const struct value *value);
/*
 * The number with its mark, or else the status. A whole number gets no decimals, and -1 gives
 * another those that it needs.
 */
const char *value_words(struct arena *arena, const struct value *value, int decimals);
const char *number_words(struct arena *arena, double number, int decimals);
/* "scaled 50%", "declared" or "partial"; empty for a value that is measured or has no number. */
const char *quality_words(struct arena *arena, const struct value *value);
/* The list, or if that would not fit on a line, the set of its CPUs in ranges with steps. */
const char *cpu_list_words(struct arena *arena, const struct cpu_list *list);
