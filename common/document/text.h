/* Draws a document as plain text. */
#pragma once

#include "document/document.h"

void draw_text(struct document *document, FILE *stream);

/* After an empty line. */
void draw_text_heading(FILE *stream, bool has_colour, const char *text);
/* "Label:  text", folded under its own start. */
void draw_text_fact(FILE *stream, unsigned width, const char *label, const char *text);
