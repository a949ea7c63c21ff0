#include "regions/thread_hook.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "support/macros.h"

typedef int thread_creator(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

struct hooked_start {
    void *(*routine)(void *);
    void *argument;
};

static void (*on_start)(void);

thread_hook_setter corewise_set_thread_hook;

bool corewise_set_thread_hook(void (*hook)(void))
{
    /* A ThreadSanitizer that is linked into the program prepares a thread only after our turn. */
    if (dlsym(RTLD_DEFAULT, "__tsan_init") && !dlsym(RTLD_NEXT, "__tsan_init"))
        return false;
    STORE(on_start, hook);
    return true;
}

static void *start_hooked(void *memory)
{
    struct hooked_start start = *(struct hooked_start *)memory;
    free(memory);
    LOAD(on_start)();
    return start.routine(start.argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    static thread_creator *real;
    if (!LOAD(real))
        STORE(real, (thread_creator *)dlsym(RTLD_NEXT, "pthread_create"));
    struct hooked_start *start = LOAD(on_start) ? malloc(sizeof *start) : NULL;
    if (!start)
        return LOAD(real)(thread, attributes, routine, argument);
    *start = (struct hooked_start){routine, argument};
    int error = LOAD(real)(thread, attributes, start_hooked, start);
    if (error)
        free(start);
    return error;
}
