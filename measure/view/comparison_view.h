#pragma once

#include "analysis/comparison.h"
#include "support/output.h"

enum { COMPARISON_FORMATS = FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON | FORMAT_HTML };

/* "+3.2%"; the difference where A is 0; NULL where a side has no number. */
const char *change_words(struct arena *arena, const struct change *change);

/* An output_writer for a `const struct comparison *`. */
int comparison_write(FILE *stream, enum output_format format, const void *comparison);
