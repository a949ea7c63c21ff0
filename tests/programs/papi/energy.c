/*
 * energy COMMAND EVENT...
 * Counts the events over a shell command, in one set, while a second runs too. Prints for each
 * its value, its component and its unit.
 */
#include <papi.h>

#include "work.h"

enum { MOST_EVENTS = 8 };

static void must(int result, const char *what)
{
    if (result == PAPI_OK)
        return;
    PAPI_perror(what);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    int energy = PAPI_NULL, faults = PAPI_NULL, codes[MOST_EVENTS], count = MOST_EVENTS;
    long long values[MOST_EVENTS];
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&energy);
    PAPI_create_eventset(&faults);
    must(PAPI_add_named_event(faults, "page-faults"), "page-faults");
    for (int i = 2; i < argc && i < 2 + MOST_EVENTS; i++)
        must(PAPI_add_named_event(energy, argv[i]), argv[i]);
    must(PAPI_start(faults), "starting the faults");
    must(PAPI_start(energy), "starting");
    must(system(argv[1]), argv[1]); // NOLINT(cert-env33-c)
    must(PAPI_stop(energy, values), "stopping");
    PAPI_list_events(energy, codes, &count);
    for (int i = 0; i < count; i++) {
        PAPI_event_info_t info;
        must(PAPI_get_event_info(codes[i], &info), "describing");
        printf("%lld %s %s\n", values[i], PAPI_get_component_info(info.component_index)->name,
               info.units);
    }
    PAPI_shutdown();
    return 0;
}
