#include "support/suggest.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = sizeof((struct suggestion *)0)->best - 1 };

static int fold(char c)
{
    return c == '-' || c == '.' || c == ':' ? '_' : tolower((unsigned char)c);
}

/*
 * Insertions, deletions, replacements and swaps of neighbours, over three rolling rows. It stops
 * once it is sure to be above `most`, as it soon is for nearly all of libpfm4's names.
 */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length,
                              size_t most)
{
    if (a_length > b_length + most || b_length > a_length + most)
        return UINT_MAX;
    unsigned rows[3][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        unsigned *row = rows[i % 3], lowest = (unsigned)i;
        const unsigned *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = (unsigned)(i + j);
                continue;
            }
            bool same = fold(a[i - 1]) == fold(b[j - 1]);
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + !same);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
            lowest = MIN(lowest, row[j]);
        }
        if (lowest > most)
            return UINT_MAX;
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (typed_length > LONGEST || length > LONGEST)
        return;
    bool is_start =
        typed_length >= 3 && strncasecmp(candidate, suggestion->typed, typed_length) == 0;
    size_t most = is_start ? length : 1 + typed_length / 4;
    unsigned distance = edit_distance(suggestion->typed, typed_length, candidate, length, most);
    if (distance <= most && (!suggestion->best[0] || distance < suggestion->distance)) {
        memcpy(suggestion->best, candidate, length + 1);
        suggestion->distance = distance;
    }
}
