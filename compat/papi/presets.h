/* PAPI's preset events, as sums and differences of Corewise's quantities. */
#pragma once

#include <stddef.h>

/* first + sign * second. Each is a name that an event set takes; the second may be NULL. */
struct preset_recipe {
    const char *first, *second;
    int sign;
};

enum { PRESET_COUNT = 108, MOST_RECIPES = 2 };

struct preset {
    const char *name, *about;
    unsigned kinds;                             /* PAPI_PRESET_BIT_... */
    struct preset_recipe recipes[MOST_RECIPES]; /* best first; those that it lacks are zeroed */
};

extern const struct preset presets[PRESET_COUNT];

/* NULL if the code is not a preset's. */
const struct preset *preset_of(int code);
/* The best recipe, or its fallback if this machine cannot count it; NULL if there is none. */
const struct preset_recipe *preset_recipe(const struct preset *preset);
