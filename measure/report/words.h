/* For messages and listings, which are no documents. Running out of memory ends the tool. */
#pragma once

#include <stdio.h>

#include "support/arena.h"

const char *format_text(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each looks as it does in a report. */
void print_heading(FILE *stream, const char *text);
void print_fact(FILE *stream, const char *label, const char *text);
