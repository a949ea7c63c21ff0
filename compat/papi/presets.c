#include "presets.h"

#include <stdbool.h>

#include <corewise/counters.h>

#include "papi.h"

const struct preset presets[PRESET_COUNT] = {
#include "presets.inc"
};

const struct preset *preset_of(int code)
{
    unsigned index = (unsigned)(code ^ PAPI_PRESET_MASK);
    return index < PRESET_COUNT ? &presets[index] : NULL;
}

static bool is_countable(const char *name)
{
    return !name || cw_counters_query(name, 0) == 0;
}

const struct preset_recipe *preset_recipe(const struct preset *preset)
{
    const struct preset_recipe *best = preset->recipes, *fallback = best + 1;
    if (fallback->first && !(is_countable(best->first) && is_countable(best->second)))
        return fallback;
    return best->first ? best : NULL;
}
