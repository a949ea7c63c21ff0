/* Compares names as people type them, and cuts lines into words. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/error.h"
#include "support/suggest.h"

/* Equal but for letter case and the separators . : _ in which vendors and tools differ. */
bool names_alike(const char *a, const char *b);
/* The same for names that are alike. */
uint32_t name_hash(const char *name);
/* Orders the first `length` characters of one name and the whole of another in that way. */
int names_compare(const char *a, size_t length, const char *b);
/* Whether a list separated by commas, or NULL, holds a name like this. */
bool name_listed(const char *list, const char *name);

/* Whether a text, or NULL, has a part like this. */
bool name_contains(const char *text, const char *part);

/* The length of a PMU's name without its box number. */
size_t pmu_family_length(const char *name);
bool pmu_same_family(const char *a, const char *b);

/* Cuts the next word from a line, in place. NULL at its end. */
char *next_word(char **rest);
/* Cuts "key=value" in place and gives the value; NULL for a bare key. */
char *cut_value(char *setting);

void name_record_unknown(const char *what, const struct suggestion *suggestion, const char *hint);
/* Fails with the nearest name if there is one, else with the hint, which may be NULL. */
#define name_unknown(what, suggestion, hint) (name_record_unknown(what, suggestion, hint), -ENOENT)
