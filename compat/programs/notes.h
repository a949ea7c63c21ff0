/* Prints the caveats of a result's numbers, for which LIKWID's tables have no room. */
#pragma once

#include "analysis/ranks.h"
#include "view/footnotes.h"

void notes_gather(struct footnotes *notes, const struct part *part);
/* Also releases them. What was ruled out from the start is left out: it was announced then. */
void notes_tell(FILE *stream, struct footnotes *notes);
