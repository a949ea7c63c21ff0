#include "foreign_events.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* TAU writes PAPI_NATIVE_ before an event. */
static const char *start_of_name(const char *word, const char *end)
{
    static const char TAUS[] = "PAPI_NATIVE_";
    const char *start = end;
    while (start > word && is_in_name(start[-1]))
        start--;
    return strncmp(start, TAUS, sizeof TAUS - 1) == 0 ? start + sizeof TAUS - 1 : start;
}

static bool is_ours(const char *prefix)
{
    static const char *const ours[] = {"perf_event:::", "perf_event_uncore:::", "rapl:::"};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (strcasecmp(prefix, ours[i]) == 0)
            return true;
    return false;
}

bool find_foreign_component(char *const *words, char prefix[COMPONENT_ROOM])
{
    for (; words && *words; words++)
        for (const char *end = *words; (end = strstr(end, ":::")); end += 3) {
            const char *start = start_of_name(*words, end);
            if (islower((unsigned char)*start) && isalpha((unsigned char)end[3]) &&
                snprintf(prefix, COMPONENT_ROOM, "%.*s:::", (int)(end - start), start) <
                    COMPONENT_ROOM &&
                !is_ours(prefix))
                return true;
        }
    return false;
}
