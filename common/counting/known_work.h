/* A few microseconds of work that must raise some quantities on any CPU that really counts them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Gives the names of those quantities. None that can rightly be 0, such as misses, is among them.
 */
const char *const *known_work_quantities(bool with_avx, size_t *count);

void known_work_run(bool with_avx);
