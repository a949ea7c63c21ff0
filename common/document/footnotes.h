/* What is missing from a report and what qualifies it, gathered so that each cause is told once. */
#pragma once

#include "results/sheet.h"

struct footnote {
    enum cw_status status; /* of the missing or partial values; "measured" for a caveat */
    const char *text, *remedy;
    const char **names;
    size_t name_count;
};

/* Zeroed is empty. */
struct footnotes {
    struct arena arena;
    struct footnote *notes;
    size_t count;
    bool has_scaled;
};

/* Notes why a value of that name is missing or partial, or its caveat. */
int footnotes_add(struct footnotes *footnotes, const char *name, const struct value *value);
/* The same for all of a sheet. Where it has metrics, those speak for their missing events. */
int footnotes_add_sheet(struct footnotes *footnotes, const struct sheet *sheet);
/* NULL if there is none with that cause. */
struct footnote *footnotes_find(const struct footnotes *footnotes, enum cw_status status,
                                const char *text);
/* "NAMES: the cause. The remedy."; NULL when memory runs out. */
const char *footnote_sentence(struct arena *arena, const struct footnote *note);
