/* Sets the placer up in a new process, and keeps its state. */
#include "placer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "launch/companion.h"
#include "launch/image.h"
#include "placement/once.h"

_Thread_local int given_cpu = WHOLE_LIST;
_Thread_local bool in_openmp_team, is_later_thread;

static struct placer state = {.lock = PTHREAD_MUTEX_INITIALIZER};
static bool is_placing;

/* Other libraries' constructors, and malloc itself, may get here before our own constructor. */
const struct libc_calls *libc(void)
{
    static struct libc_calls calls;
    static atomic_bool found;
    if (!found) {
#define FIND(name) calls.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
        EACH_LIBC_CALL(FIND)
#undef FIND
#if __GLIBC_PREREQ(2, 34)
        calls.bare_fork = (__typeof__(calls.bare_fork))dlsym(RTLD_NEXT, "_Fork");
        calls.execveat = (__typeof__(calls.execveat))dlsym(RTLD_NEXT, "execveat");
#endif
        found = true;
    }
    return &calls;
}

const char *openmp_places(void)
{
    const char *places = getenv("OMP_PLACES");
    return places ? places : getenv("GOMP_CPU_AFFINITY");
}

/* Takes both "{0},{1}" and "0,1". */
static bool places_follow_list(const char *places, const struct cpu_list *list)
{
    for (size_t i = 0; places && *places; i++) {
        char *rest;
        if (strtoul(places + (*places == '{'), &rest, 10) != list->cpus[i % list->count] ||
            (*places == '{' && *rest++ != '}'))
            break;
        if (*rest != ',')
            return !*rest && i + 1 >= list->count;
        places = rest + 1;
    }
    return false;
}

static void read_placement(void)
{
    static struct arena arena;
    if (!order_from_environment(&arena, &state.order))
        return;
    const char *self = library_at(&state), *slash = strrchr(self, '/');
    state.follower =
        arena_printf(&arena, "%.*s" FOLLOWER_FILE, slash ? (int)(slash + 1 - self) : 0, self);
    once_join();
    variables_keep(&arena, self);
    state.cursor.holders = ARENA_NEW(&arena, uintptr_t, state.order.list.count);
    state.made_openmp_places = places_follow_list(openmp_places(), &state.order.list);
    is_placing = state.follower && once_memory() && state.cursor.holders &&
                 pthread_atfork(NULL, NULL, process_begin_forked) == 0;
    if (is_placing)
        process_begin(&state);
}

struct placer *placer_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_placement);
    return is_placing ? &state : NULL;
}

static bool variable_equals(const char *name, size_t number)
{
    const char *value = getenv(name);
    return value && strtoul(value, NULL, 10) == number;
}

/*
 * Set up now: later the program may clear its environment, or hold the loader's lock. glibc passes
 * main's arguments to a constructor too.
 */
__attribute__((constructor)) static void start_early(int argc, char **argv)
{
    (void)argc;
    libc();
    const struct placer *placer = placer_get();
    if (!placer)
        return;
    const struct order *order = &placer->order;
    if (image_has_thread_counts(argv) && variable_equals("OMP_NUM_THREADS", order->list.count))
        variables_remove("OMP_NUM_THREADS");
    /* A team of one creates no thread, so nothing else would narrow its main thread. */
    if (program_uses_openmp() && !order->per_process &&
        (variable_equals("OMP_NUM_THREADS", 1) || variable_equals("OMP_THREAD_LIMIT", 1)) &&
        has_our_mask(placer))
        narrow_main_thread(order);
}

bool has_our_mask(const struct placer *placer)
{
    int position = order_position(&placer->order, 0);
    return position == WHOLE_LIST || position == given_cpu;
}

void adopt_openmp_mask(struct placer *placer)
{
    int position = order_position(&placer->order, 0);
    if (position == OTHER_MASK)
        return;
    given_cpu = position;
    process_note_pinning();
    if (!in_openmp_team)
        return;
    pthread_mutex_lock(&placer->lock);
    order_hold(&placer->order, &placer->cursor, position);
    pthread_mutex_unlock(&placer->lock);
}

/* GCC's AddressSanitizer will not start behind a preloaded library unless it is told to. */
INTERPOSED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
