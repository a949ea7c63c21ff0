/* The sides of a comparison, and what sets them apart besides their values. */
#pragma once

#include "analysis/series.h"

enum { SIDE_LETTER_SIZE = 8 };

struct side {
    const char *name;
    const struct cw_result *result;
    const struct cw_result *experiment; /* in which it took turns with others, or NULL */

    char letter[SIDE_LETTER_SIZE]; /* A, B, ... Z, AA, ... */
    const char *failure;           /* as result_failure() tells it */
    const char *only_here;         /* "only in B" */
    struct series_set set;
    const struct change *runtime; /* from A to here, of the whole run; or NULL */
    /* If a load unlike A's may be all that its runtime shows: by what factor at most. Else 0. */
    double load_factor;
};

struct side_warnings {
    const char **items;
    size_t count;
};

void side_letter(size_t index, char letter[static SIDE_LETTER_SIZE]);
bool sides_took_turns(const struct side *a, const struct side *b);

int side_warnings_add(struct arena *arena, struct side_warnings *warnings, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Sets the sides' failures, and warns of them and of another machine, placement or command. */
int sides_find_differences(struct arena *arena, struct side *sides, size_t count,
                           struct side_warnings *warnings);
