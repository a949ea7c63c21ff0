/* The drawers of a document besides the text's, and the charts that a page holds. */
#pragma once

#include "document/document.h"

/* As GitHub and GitLab read it, for a comment on a change. */
void draw_markdown(struct document *document, FILE *stream);
/* One HTML file that needs no network. Only a flame graph brings a script. */
void draw_page(struct document *document, FILE *stream);

void draw_bars(struct document *document, FILE *stream, const struct grid_row *row);
/* A curve for each column of a timeline. */
void draw_curves(struct document *document, FILE *stream, const struct grid *grid);
void draw_placement(struct document *document, FILE *stream, const struct chart *chart);
void draw_roofline(struct document *document, FILE *stream, const struct chart *chart);
void draw_flame(struct document *document, FILE *stream, const struct chart *chart);

/* An SVG file of nothing but the document's rooflines; fails if it has none. */
void draw_rooflines_alone(struct document *document, FILE *stream);
/* The same for its flame graph, which it must have. */
void draw_flame_alone(struct document *document, FILE *stream);
/* The flame graph's stacks as lines of "outer;inner SAMPLES"; fails if it has none. */
void draw_folded_stacks(struct document *document, FILE *stream);
