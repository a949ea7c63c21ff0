#include "auto/site_names.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/name_index.h"
#include "profile/source_place.h"
#include "regions/adapter.h"
#include "support/text.h"

static struct name_index given;
static int given_count;

static const char *describe(struct arena *arena, const char *site)
{
    static const char separator[] = " in ";
    char *rest = NULL;
    unsigned long address = text_starts_with(site, OPENMP_PREFIX)
                                ? strtoul(site + strlen(OPENMP_PREFIX), &rest, 16)
                                : 0;
    if (!address || !text_starts_with(rest, separator))
        return site;
    const char *path = rest + strlen(separator);
    struct source_place place = source_place_at(path, address);
    const char *function = place.function ? place.function : "", *at = place.function ? "@" : "";
    return place.file ? arena_printf(arena, OPENMP_PREFIX "%s%s%s:%u", function, at,
                                     basename(place.file), place.line)
                      : arena_printf(arena, OPENMP_PREFIX "%s%s%s+%#lx", function, at,
                                     basename(path), address);
}

const char *site_name_of(struct cw_result *result, const char *site)
{
    const char *plain = describe(&result->arena, site), *name = plain;
    for (int copy = 2; name; copy++) {
        int number = name_index_number(&given, "%s", name);
        if (number < 0)
            return NULL;
        if (number == given_count) {
            given_count++;
            break;
        }
        name = arena_printf(&result->arena, "%s#%d", plain, copy);
    }
    return name;
}

void site_names_forget(void)
{
    name_index_release(&given);
    given_count = 0;
}
