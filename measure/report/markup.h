/* Writing HTML and SVG so that text can never become markup. */
#pragma once

#include <stdio.h>

#include "support/macros.h"

/* As fprintf() for %s, which is escaped and may be NULL; %zu; %f, to one decimal; and %%. */
void markup(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
/* An SVG text of that class. */
void markup_text(FILE *stream, const char *style, double x, double y, const char *text);
