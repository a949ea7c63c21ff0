#include "foreign_events.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "objects.h"

/* PAPI's own. Three colons alone prove nothing: R has them too, and so may a list of folders. */
static const char *const components[] = {
    "amd_smi",      "appio",     "coretemp", "cuda",        "cuda_range", "example", "gaudi2",
    "infiniband",   "intel_gpu", "io",       "libmsr",      "lmsensors",  "lustre",  "mx",
    "net",          "nvml",      "pcp",      "powercap",    "rapl",       "rocm",    "rocm_smi",
    "powercap_ppc", "rocp_sdk",  "sde",      "sensors_ppc", "stealtime",  "topdown", "vmware",
};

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

/* Of that component we have the energies, but not the raw counts or the limits. */
static bool is_ours(const char *event)
{
    const char *name = after_prefix(event, "rapl:::");
    const char *energy = name ? strcasestr(name, "_ENERGY:") : NULL;
    return energy && energy < name + strcspn(name, ":, ");
}

bool find_foreign_event(char *const *words, char event[EVENT_ROOM])
{
    for (; words && *words; words++)
        for (const char *colons = *words; (colons = strstr(colons, ":::")); colons += 3) {
            const char *start = start_of_name(*words, colons);
            if (is_of_component(start, colons) && !is_ours(start)) {
                snprintf(event, EVENT_ROOM, "%.*s", (int)strcspn(start, ",; \n"), start);
                return true;
            }
        }
    return false;
}
