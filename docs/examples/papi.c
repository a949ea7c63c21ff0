/* A program that is written for PAPI: it counts the page faults of a loop. */
#include <stdio.h>
#include <stdlib.h>

#include <papi.h>

enum { BYTES = 1 << 24 };

int main(void)
{
    int set = PAPI_NULL;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK) {
        PAPI_perror("cannot count");
        return 1;
    }

    volatile char *memory = malloc(BYTES);
    for (int i = 0; memory && i < BYTES; i += 4096)
        memory[i] = 1;
    free((void *)memory);

    long long faults;
    if (PAPI_stop(set, &faults) != PAPI_OK) {
        PAPI_perror("cannot read the count");
        return 1;
    }
    printf("%lld page faults\n", faults);
    return 0;
}
