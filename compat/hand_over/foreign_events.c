#include "foreign_events.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "objects.h"

/* Each stands in front of the C library or a GPU's runtime. The others are borrowed at need. */
static const char *const components[] = {"appio", "intel_gpu", "rocm", "rocp_sdk"};

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* TAU writes PAPI_NATIVE_ before an event, and a short option may be joined to it. */
static const char *start_of_name(const char *word, const char *end)
{
    const char *start = end;
    while (start > word && is_in_name(start[-1]))
        start--;
    if (word[0] == '-' && start == word + 1 && start < end)
        start++;
    const char *after_taus = after_prefix(start, "PAPI_NATIVE_");
    return after_taus ? after_taus : start;
}

static bool is_of_component(const char *event, const char *colons)
{
    for (size_t i = 0; i < sizeof components / sizeof *components; i++)
        if (after_prefix(event, components[i]) == colons)
            return isalpha((unsigned char)colons[3]);
    return false;
}

bool find_foreign_event(char *const *words, char event[EVENT_ROOM])
{
    for (; words && *words; words++)
        for (const char *colons = *words; (colons = strstr(colons, ":::")); colons += 3) {
            const char *start = start_of_name(*words, colons);
            if (is_of_component(start, colons)) {
                snprintf(event, EVENT_ROOM, "%.*s", (int)strcspn(start, ",; \n"), start);
                return true;
            }
        }
    return false;
}
