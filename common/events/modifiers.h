/* What perf's syntax says of how to count an event: modifiers, and the terms that are no code. */
#pragma once

#include "events/encoding.h"

/* Whether the text is nothing but modifiers, such as "uH". */
bool are_modifiers(const char *letters);

/* Adds modifiers, with or without colons, to an encoded event. Those of no effect get a note. */
int modifiers_apply(const struct encoder *encoder, const char *letters, struct encoding *encoding);

/* Those of the modifiers that change what is counted, and so belong in a name; NULL on failure. */
const char *modifiers_that_filter(struct arena *arena, const char *letters);

struct typed_terms {
    const char **codes; /* the terms that go to the PMU, each as "term" or "term=value" */
    size_t code_count;
    const char *name; /* from name=, or NULL */
    const char *note; /* names the terms that have no effect, or NULL */
};

/* Sorts what stands between the slashes, cutting it in place. Fills a zeroed `terms`. */
int typed_terms_parse(struct arena *arena, char *text, struct typed_terms *terms);
