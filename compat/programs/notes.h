/* Prints the caveats of a result's numbers, for which LIKWID's tables have no room. */
#pragma once

#include <stdio.h>

#include "analysis/ranks.h"
#include "document/footnotes.h"

void notes_gather(struct footnotes *notes, const struct rank_section *rank_section);
/* Also releases them. What was ruled out from the start is left out: it was announced then. */
void notes_tell(FILE *stream, struct footnotes *notes);
