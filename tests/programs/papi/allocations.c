/*
 * allocations EVENT
 * Prints how often adding the event allocates, and how often the calls that a handler may make do,
 * before and after the counters are lost. Then it prints the last reading's result, and its cause.
 */
#include <papi.h>

#include "work.h"

static int allocations;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

static int use(int set)
{
    long long value = 0;
    PAPI_accum(set, &value);
    PAPI_reset(set);
    PAPI_stop(set, &value);
    PAPI_start(set);
    return PAPI_read(set, &value);
}

int main(int argc, char **argv)
{
    int set = PAPI_NULL;
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    allocations = 0;
    if (argc != 2 || PAPI_add_named_event(set, argv[1]) != PAPI_OK || PAPI_start(set) != PAPI_OK)
        return EXIT_FAILURE;
    int adding = allocations;
    use(set);
    int counting = allocations - adding;
    closefrom(STDERR_FILENO + 1);
    int result = use(set), lost = allocations - adding - counting;
    printf("%d %d %d %d\n", adding, counting, lost, result);
    PAPI_perror(NULL);
    return 0;
}
